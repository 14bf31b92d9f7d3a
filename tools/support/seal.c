#include "support/seal.h"

#include <inttypes.h>
#include <string.h>

#include "support/report.h"

#define SEAL_WORDS "Written by hlo, checksum "

enum { SEAL_ROOM = 64, BLOCK_BYTES = 1 << 16 };

/* A ZIP archive ends with its comment, and the two bytes before that give the comment's length. */
enum { ZIP_LENGTH_BYTES = 2 };

typedef struct {
    const char *ending, *opening, *closing;
    bool is_zip;
} comment_style;

static const comment_style styles[] = {
    {".h", "/* ", " */\n", false}, {".c", "/* ", " */\n", false}, {".mlir", "// ", "\n", false},
    {".hlo", "// ", "\n", false},  {".py", "# ", "\n", false},    {".sh", "# ", "\n", false},
    {".txt", "# ", "\n", false},   {".npz", "", "", true},
};

static const comment_style *style_of(const char *name)
{
    const char *ending = strrchr(name, '.');

    for (size_t i = 0; ending && i < COUNT(styles); i++)
        if (!strcmp(ending, styles[i].ending))
            return &styles[i];
    return NULL;
}

typedef struct {
    char bytes[SEAL_ROOM];
    size_t size; /* the same for every checksum */
} seal;

static seal make_seal(const comment_style *style, uint32_t checksum)
{
    seal s = {0};
    size_t start = style->is_zip ? ZIP_LENGTH_BYTES : 0;
    int length = snprintf(s.bytes + start, SEAL_ROOM - start, "%s" SEAL_WORDS "%08" PRIx32 "%s", style->opening,
                          checksum, style->closing);

    if (style->is_zip)
        s.bytes[0] = (char)length;
    s.size = start + (size_t)length;
    return s;
}

/* The FNV-1a hash of all but the file's last `omitted` bytes. It leaves the file's position at those. */
static uint32_t checksum_of(FILE *file, size_t omitted)
{
    const uint32_t offset_basis = 2166136261u, prime = 16777619u;
    static unsigned char block[BLOCK_BYTES];
    uint32_t hash = offset_basis;

    fseeko(file, 0, SEEK_END);
    off_t left = ftello(file) - (off_t)omitted;
    rewind(file);
    while (left > 0) {
        size_t got = fread(block, 1, left < BLOCK_BYTES ? (size_t)left : BLOCK_BYTES, file);
        if (got == 0)
            break;
        for (size_t i = 0; i < got; i++)
            hash = (hash ^ block[i]) * prime;
        left -= (off_t)got;
    }
    return hash;
}

bool add_seal(const char *path, const char *name)
{
    const comment_style *style = style_of(name);

    if (!style)
        return true;

    FILE *file = fopen(path, "r+b");
    if (!file)
        return false;

    seal s = make_seal(style, checksum_of(file, style->is_zip ? ZIP_LENGTH_BYTES : 0));
    /* C wants a seek between reading and writing. */
    bool is_written = fseeko(file, 0, SEEK_CUR) == 0 && fwrite(s.bytes, 1, s.size, file) == s.size;
    return fclose(file) == 0 && is_written;
}

static bool ends_with_seal(FILE *file, const comment_style *style)
{
    seal right = make_seal(style, checksum_of(file, make_seal(style, 0).size));
    char found[SEAL_ROOM];

    return fread(found, 1, sizeof found, file) == right.size && !memcmp(found, right.bytes, right.size);
}

/* The library's own writer of headers adds no seal, but names itself in the first line. A header that has a seal is
 * judged by that. */
static bool is_header_from_library(FILE *file)
{
    static const char banner[] = "/* Written by libhlo ";
    static char line[BLOCK_BYTES];

    rewind(file);
    if (!fgets(line, sizeof line, file) || strncmp(line, banner, strlen(banner)) != 0)
        return false;
    while (fgets(line, sizeof line, file))
        if (strstr(line, SEAL_WORDS))
            return false;
    return true;
}

bool is_sealed(const char *path)
{
    const comment_style *style = style_of(path);
    FILE *file = style ? fopen(path, "rb") : NULL;

    if (!file)
        return false;

    bool is_ours = ends_with_seal(file, style) || is_header_from_library(file);
    fclose(file);
    return is_ours;
}

static bool streams_agree(FILE *a, FILE *b)
{
    for (int c = 0; c != EOF;) {
        c = getc(a);
        if (c != getc(b))
            return false;
    }
    return !ferror(a) && !ferror(b);
}

bool have_same_bytes(const char *path, const char *other)
{
    FILE *a = fopen(path, "rb"), *b = fopen(other, "rb");
    bool is_same = a && b && streams_agree(a, b);

    if (a)
        fclose(a);
    if (b)
        fclose(b);
    return is_same;
}
