/* Reading a whole file, and walking its lines. */
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef HAVE_MMAP
#include <sys/mman.h>
#endif

#include "support/protect.h"

/* Below this size, copying a file is cheaper than mapping it. */
enum { FIRST_BUFFER = 1 << 16 };
enum { HUGE_FILE = 1 << 28 };

static bool map_file(source *file, int fd)
{
#if defined HAVE_MMAP && defined MAP_POPULATE
    struct stat info;

    if (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode) || info.st_size < FIRST_BUFFER ||
        (uint64_t)info.st_size > PTRDIFF_MAX)
        return false;
    /* A huge file may be past a limit, and then is never read. */
    int populate = info.st_size < HUGE_FILE ? MAP_POPULATE : 0;
    void *bytes = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE | populate, fd, 0);
    if (bytes == MAP_FAILED)
        return false;
    file->bytes = bytes;
    file->size = (size_t)info.st_size;
    file->owner = SOURCE_MAPPED;
    return true;
#else
    (void)file;
    (void)fd;
    return false;
#endif
}

static bool read_stream(source *file, int fd, uint64_t max_bytes)
{
    file->owner = SOURCE_ALLOCATED;
    for (size_t capacity = 0; !max_bytes || file->size <= max_bytes;) {
        if (file->size == capacity) {
            capacity = capacity ? 2 * capacity : FIRST_BUFFER;
            char *grown = capacity <= PTRDIFF_MAX ? realloc(file->bytes, capacity) : NULL;
            if (!grown) {
                errno = ENOMEM;
                return false;
            }
            file->bytes = grown;
        }
        ssize_t got = read(fd, file->bytes + file->size, capacity - file->size);
        if (got <= 0)
            return got == 0;
        file->size += (size_t)got;
    }
    return true;
}

/* Text is UTF-16 only if its byte-order mark says so. */
static void read_mark(source *file)
{
    file->big_endian = file->size >= 2 && !memcmp(file->bytes, "\xfe\xff", 2);
    file->char_size = file->big_endian || (file->size >= 2 && !memcmp(file->bytes, "\xff\xfe", 2)) ? 2 : 1;
}

static int open_file(source *file, const char *path, uint64_t max_bytes, bool is_input)
{
    static bool stdin_taken;
    bool is_stdin = !strcmp(path, "-");

    *file = (source){.name = is_stdin ? "<stdin>" : path};
    if (is_stdin && stdin_taken)
        return refuse(NULL, "standard input ('-') can be read only once");
    stdin_taken |= is_stdin;

    int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY);
    bool is_at_start = !is_stdin || lseek(fd, 0, SEEK_CUR) == 0;
    bool done = fd >= 0 && ((is_at_start && map_file(file, fd)) || read_stream(file, fd, max_bytes));
    int error = errno;
    int status = done ? EXIT_OK : refuse(file->name, "cannot read the file: %s", strerror(error));
    if (done && is_input)
        status = protect_open_input(fd, file->name);
    if (fd >= 0 && !is_stdin)
        close(fd);
    if (status == EXIT_OK)
        read_mark(file);
    else
        source_close(file);
    return status;
}

int source_open(source *file, const char *path, uint64_t max_bytes)
{
    return open_file(file, path, max_bytes, true);
}

int source_open_temporary(source *file, const char *path, uint64_t max_bytes)
{
    return open_file(file, path, max_bytes, false);
}

void release_mapped_pages(void *user, const void *bytes, size_t size)
{
    (void)user;
#if defined HAVE_MMAP && defined MADV_DONTNEED
    size_t into_page = (uintptr_t)bytes % (size_t)sysconf(_SC_PAGESIZE);

    if (size >= FIRST_BUFFER)
        madvise((char *)bytes - into_page, into_page + size, MADV_DONTNEED);
#else
    (void)bytes;
    (void)size;
#endif
}

void source_close(source *file)
{
#ifdef HAVE_MMAP
    if (file->owner == SOURCE_MAPPED)
        munmap(file->bytes, file->size);
#endif
    if (file->owner == SOURCE_ALLOCATED)
        free(file->bytes);
    *file = (source){.name = file->name};
}

size_t source_length(const source *file)
{
    return file->char_size == 2 ? file->size / 2 : file->size;
}

unsigned source_char(const source *file, size_t at)
{
    const unsigned char *bytes = (const unsigned char *)file->bytes;

    if (at >= source_length(file))
        return 0;
    if (file->char_size == 2)
        return (unsigned)bytes[2 * at + !file->big_endian] << 8 | bytes[2 * at + file->big_endian];
    return bytes[at];
}

size_t source_start(const source *file)
{
    enum { BYTE_ORDER_MARK = 0xfeff };

    if (source_char(file, 0) == BYTE_ORDER_MARK)
        return 1;
    return file->size >= 3 && !memcmp(file->bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
}

size_t source_next_line(const source *file, size_t at)
{
    for (size_t length = source_length(file); at < length;) {
        unsigned c = source_char(file, at++);
        if (c == '\n')
            break;
        /* A carriage return ends a line if no line feed follows it. */
        if (c == '\r' && source_char(file, at) != '\n' &&
            source_char(file, at + (source_char(file, at) == '\r')) != '\n')
            break;
    }
    return at;
}
