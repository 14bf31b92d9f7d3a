#include "support/pending.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef HAVE_SIGACTION
#include <signal.h>
#endif

#include "support/output.h"
#include "support/protect.h"

enum { PATH_ROOM = 4096, OWNER_AND_OTHERS = 0777, NEW_FILE_MODE = 0666 };

/* A file, or a folder that was made for files. The list has the newest first, so a folder follows its files. */
typedef struct pending {
    struct pending *next;
    bool is_folder, is_whole;
    char target[PATH_ROOM];
    char temporary[PATH_ROOM];
    char earlier[PATH_ROOM]; /* where the file that it replaces waits, until all are in place */
} pending;

static pending *volatile list;

/* A signal handler may call this. */
static void remove_pending_files(void)
{
    for (pending *p = list; p; p = p->next) {
        p->is_whole = false;
        if (p->is_folder)
            rmdir(p->target);
        else
            unlink(p->temporary);
    }
}

#ifdef HAVE_SIGACTION
static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction earlier_actions[COUNT(ending_signals)];
static volatile sig_atomic_t is_renaming, postponed_signal;

static void restore_signals(void)
{
    for (size_t i = 0; i < COUNT(ending_signals); i++)
        sigaction(ending_signals[i], &earlier_actions[i], NULL);
}

static void remove_on_signal(int number)
{
    if (is_renaming) {
        postponed_signal = number;
        return;
    }
    remove_pending_files();
    restore_signals();
    raise(number);
}

/* A signal that would end the process removes the pending files first. One with a handler ends the command in an
 * orderly way, through publish_outputs. */
static void watch_signals(void)
{
    const struct sigaction action = {.sa_handler = remove_on_signal};

    for (size_t i = 0; i < COUNT(ending_signals); i++)
        if (sigaction(ending_signals[i], NULL, &earlier_actions[i]) == 0 && earlier_actions[i].sa_handler == SIG_DFL)
            sigaction(ending_signals[i], &action, NULL);
}

static void postpone_signals(void)
{
    is_renaming = true;
}

static void stop_watching_signals(void)
{
    restore_signals();
    is_renaming = false;
    if (postponed_signal)
        raise(postponed_signal);
}
#else
static void watch_signals(void)
{
}
static void postpone_signals(void)
{
}
static void stop_watching_signals(void)
{
}
#endif

static void add_to_list(pending *p)
{
    if (!list)
        watch_signals();
    p->next = list;
    list = p;
}

static bool copy_path(char to[PATH_ROOM], const char *from)
{
    errno = ENAMETOOLONG;
    return snprintf(to, PATH_ROOM, "%s", from) < PATH_ROOM;
}

/* A symbolic link stays one, and the file that it leads to is replaced. */
static bool find_target(const char *path, char target[PATH_ROOM])
{
#ifndef __wasi__ /* which has no realpath */
    if (realpath(path, target))
        return true;
#endif
    return copy_path(target, path);
}

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* "folder/name" for the folder of `path`. */
static bool path_beside(const char *path, const char *name, char to[PATH_ROOM])
{
    errno = ENAMETOOLONG;
    return snprintf(to, PATH_ROOM, "%.*s%s", (int)(last_name(path) - path), path, name) < PATH_ROOM;
}

/* Renaming is atomic only within a file system, so a temporary file lies in its target's folder. Gives a descriptor. */
static int create_beside(const char *target, mode_t mode, char created[PATH_ROOM])
{
    enum { MOST_ATTEMPTS = 10000 };

    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        char name[sizeof ".hlo-2147483647.part"];
        snprintf(name, sizeof name, ".hlo-%d.part", attempt);

        int fd = path_beside(target, name, created) ? open(created, O_WRONLY | O_CREAT | O_EXCL, mode) : -1;
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
    return -1;
}

FILE *open_pending(const char *path, const char **temporary)
{
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    pending *p = calloc(1, sizeof *p);
    int fd = -1;

    if (p && (!exists || access(path, W_OK) == 0) && find_target(path, p->target))
        fd = create_beside(p->target, exists ? earlier.st_mode & OWNER_AND_OTHERS : NEW_FILE_MODE, p->temporary);
    if (fd < 0) {
        free(p);
        return NULL;
    }
    add_to_list(p);
    *temporary = p->temporary;
    return fdopen(fd, "wb");
}

void finish_pending(const char *temporary)
{
    for (pending *p = list; p; p = p->next)
        if (p->temporary == temporary)
            p->is_whole = true;
}

static bool have_same_folder(const char *a, const char *b)
{
    char one[PATH_ROOM], other[PATH_ROOM];

    return path_beside(a, ".", one) && path_beside(b, ".", other) && is_same_file(one, other);
}

bool is_pending(const char *path)
{
    char target[PATH_ROOM];

    if (!find_target(path, target))
        return false;
    for (const pending *p = list; p; p = p->next)
        if (!strcmp(last_name(p->target), last_name(target)) && have_same_folder(p->target, target))
            return true;
    return false;
}

bool make_output_folder(const char *path)
{
    pending *p = calloc(1, sizeof *p);

    if (!p || !copy_path(p->target, path) || mkdir(path, OWNER_AND_OTHERS) != 0) {
        free(p);
        return false;
    }
    p->is_folder = p->is_whole = true;
    add_to_list(p);
    return true;
}

static bool move_earlier_file_aside(pending *p)
{
    char aside[PATH_ROOM];
    int fd = create_beside(p->target, NEW_FILE_MODE, aside);

    if (fd < 0)
        return false;
    close(fd);
    if (rename(p->target, aside) == 0)
        return copy_path(p->earlier, aside);

    int error = errno;
    unlink(aside);
    errno = error;
    return false;
}

/* Puts `p` and the rest of the list in place. If one fails, those before it are taken back. */
static int put_in_place(pending *p)
{
    if (!p)
        return EXIT_OK;
    if (p->is_folder)
        return put_in_place(p->next);

    /* Nothing can fail after the last, so it replaces its file in one step. */
    bool keeps_earlier = p->next && access(p->target, F_OK) == 0;
    bool is_placed = (!keeps_earlier || move_earlier_file_aside(p)) && rename(p->temporary, p->target) == 0;
    int status = is_placed ? put_in_place(p->next) : refuse(p->target, "cannot write the file: %s", strerror(errno));

    if (is_placed)
        p->temporary[0] = '\0'; /* another process may now take that name */
    if (*p->earlier && status == EXIT_OK)
        unlink(p->earlier);
    else if (*p->earlier)
        rename(p->earlier, p->target);
    else if (is_placed && status != EXIT_OK)
        unlink(p->target);
    return status;
}

/* A file may have become an input since it was opened. */
static int check_pending_files(void)
{
    for (const pending *p = list; p; p = p->next) {
        if (!p->is_whole)
            return EXIT_REFUSED; /* its writer has said why */
        TRY(check_is_no_input(p->target));
    }
    return EXIT_OK;
}

int publish_outputs(int status)
{
    if (!list)
        return status;
    postpone_signals();
    if (status == EXIT_REFUSED || check_pending_files() != EXIT_OK || put_in_place(list) != EXIT_OK) {
        remove_pending_files();
        status = EXIT_REFUSED;
    }
    while (list) {
        pending *p = list;
        list = p->next;
        free(p);
    }
    stop_watching_signals();
    return status;
}
