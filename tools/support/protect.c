#include "support/protect.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct input_file {
    struct input_file *next;
    struct stat when_read;
    char name[];
} input_file;

typedef struct named_output {
    struct named_output *next;
    const char *path;
} named_output;

/* Both last as long as the process. */
static input_file *input_files;
static named_output *named_outputs;

static bool have_same_inode(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;

    return stat(path, &a) == 0 && stat(other, &b) == 0 && have_same_inode(&a, &b);
}

/* Once an input is deleted, any new file may get its inode. So the file must also still have the input's name, or,
 * if it has been moved, the size and the time that the input had. */
static bool is_input(const input_file *in, const struct stat *file)
{
    struct stat at_name;

    if (!have_same_inode(&in->when_read, file))
        return false;
    if (stat(in->name, &at_name) == 0 && have_same_inode(&at_name, file))
        return true;
    return file->st_size == in->when_read.st_size && file->st_mtime == in->when_read.st_mtime;
}

int check_is_no_input(const char *path)
{
    struct stat info;

    if (stat(path, &info) != 0)
        return EXIT_OK;
    for (const input_file *in = input_files; in; in = in->next)
        if (is_input(in, &info))
            return refuse(path, "writing this file would overwrite the input %s; choose another output", in->name);
    return EXIT_OK;
}

/* A pipe or a terminal may well be both read and written. */
static int protect(const struct stat *info, const char *name)
{
    if (!S_ISREG(info->st_mode))
        return EXIT_OK;

    input_file *in = malloc(sizeof *in + strlen(name) + 1);
    if (!in)
        return refuse(NULL, "out of memory");
    *in = (input_file){input_files, *info};
    memcpy(in->name, name, strlen(name) + 1);
    input_files = in;
    for (const named_output *out = named_outputs; out; out = out->next)
        TRY(check_is_no_input(out->path));
    return EXIT_OK;
}

int protect_open_input(int fd, const char *name)
{
    struct stat info;

    return fstat(fd, &info) == 0 ? protect(&info, name) : EXIT_OK;
}

static bool separates_words(char c)
{
    return c == '\0' || strchr(" \t\n\"'=:;,<>|&()`", c);
}

/* A quoted path may hold separators itself, so every run of whole words is tried. */
int protect_mentioned_files(const char *text)
{
    enum { LONGEST_PATH = 1024 };

    for (const char *start = text; *start; start++) {
        if (start > text && !separates_words(start[-1]))
            continue;
        for (size_t length = 1; length < LONGEST_PATH && start[length - 1]; length++) {
            char path[LONGEST_PATH];
            struct stat info;

            if (!separates_words(start[length]))
                continue;
            snprintf(path, sizeof path, "%.*s", (int)length, start);
            if (stat(path, &info) == 0)
                TRY(protect(&info, path));
        }
    }
    return EXIT_OK;
}

int name_output(const char *path)
{
    if (!strcmp(path, "-"))
        return EXIT_OK;

    named_output *out = malloc(sizeof *out);
    if (!out)
        return refuse(NULL, "out of memory");
    *out = (named_output){named_outputs, path};
    named_outputs = out;
    return check_is_no_input(path);
}

bool is_named_output(const char *path)
{
    for (const named_output *out = named_outputs; out; out = out->next)
        if (!strcmp(out->path, path))
            return true;
    return false;
}
