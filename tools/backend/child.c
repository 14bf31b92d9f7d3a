#include "backend/child.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

volatile int interrupted;

double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#ifdef HAVE_FORK
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
static volatile pid_t running_group;

static void note_interrupt(int number)
{
    if (interrupted == number) {
        if (running_group)
            kill(-running_group, SIGKILL);
        signal(number, SIG_DFL);
        raise(number);
    }
    interrupted = number;
}

void catch_interrupts(void)
{
    struct sigaction earlier, action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};

    for (size_t i = 0; i < COUNT(interrupts); i++)
        if (sigaction(interrupts[i], NULL, &earlier) == 0 && earlier.sa_handler != SIG_IGN)
            sigaction(interrupts[i], &action, NULL);
    /* If this was inherited as ignored, no child could be waited for. */
    signal(SIGCHLD, SIG_DFL);
}

void defer_interrupts(bool defers)
{
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(interrupts); i++)
        sigaddset(&set, interrupts[i]);
    sigprocmask(defers ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

int pass_on_interrupt(int status)
{
    if (interrupted) {
        fflush(stdout);
        signal(interrupted, SIG_DFL);
        raise(interrupted);
    }
    return status;
}

const char *signal_name(int number)
{
    static char other[32];

    switch (number) {
    case SIGABRT: return "SIGABRT";
    case SIGBUS: return "SIGBUS";
    case SIGFPE: return "SIGFPE";
    case SIGILL: return "SIGILL";
    case SIGKILL: return "SIGKILL";
    case SIGSEGV: return "SIGSEGV";
    case SIGTRAP: return "SIGTRAP";
    default: snprintf(other, sizeof other, "signal %d", number); return other;
    }
}

/* Leaves the terminal's process group, so that Ctrl-C reaches the parent alone. */
static void leave_parent(int signal_at_its_death)
{
    setpgid(0, 0);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, signal_at_its_death);
#else
    (void)signal_at_its_death;
#endif
}

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

enum { REQUESTS, REPLIES, PRINTED, PIPES };

static void become_child(int pipes[PIPES][2], bool is_server)
{
    static const int changed[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};

    leave_parent(SIGKILL);
    for (size_t i = 0; i < COUNT(changed); i++)
        signal(changed[i], SIG_DFL);
    /* A hunt provokes crashes by the hundred. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(pipes[REQUESTS][0], STDIN_FILENO);
    dup2(pipes[is_server ? REPLIES : PRINTED][1], STDOUT_FILENO);
    dup2(pipes[PRINTED][1], STDERR_FILENO);
    for (int i = 0; i < 2 * PIPES; i++)
        if (pipes[i / 2][i % 2] > STDERR_FILENO)
            close(pipes[i / 2][i % 2]);
}

static int take_end(int *fd)
{
    int taken = *fd;

    *fd = -1;
    fcntl(taken, F_SETFD, FD_CLOEXEC);
    fcntl(taken, F_SETFL, O_NONBLOCK);
    return taken;
}

bool child_start(child *c, child_main *main, void *user, bool is_server)
{
    int pipes[PIPES][2] = {{-1, -1}, {-1, -1}, {-1, -1}};

    fflush(NULL);
    pid_t pid = pipe(pipes[REQUESTS]) || pipe(pipes[REPLIES]) || pipe(pipes[PRINTED]) ? -1 : fork();
    if (pid == 0) {
        become_child(pipes, is_server);
        int status = main(user);
        fflush(NULL);
        _exit(status);
    }

    int error = errno;
    if (pid > 0) {
        setpgid(pid, pid); /* whichever of the two runs first */
        running_group = c->pid = pid;
        c->requests = is_server ? take_end(&pipes[REQUESTS][1]) : -1;
        c->replies = is_server ? take_end(&pipes[REPLIES][0]) : -1;
        c->printed = take_end(&pipes[PRINTED][0]);
        c->output[c->output_size = 0] = 0;
    }
    for (int i = 0; i < 2 * PIPES; i++)
        close_end(&pipes[i / 2][i % 2]);
    errno = error;
    return pid > 0;
}

/* What a shell gives for a command that it cannot run. */
enum { EXIT_NOT_FOUND = 127 };

int execute(void *argv)
{
    char **words = argv;

    execvp(words[0], words);
    fprintf(stderr, "%s: %s\n", words[0], strerror(errno));
    return EXIT_NOT_FOUND;
}

/* Takes a piece of what the child has printed, and gives whether there was one. */
static bool read_printed(child *c)
{
    enum { QUARTER = CHILD_OUTPUT_ROOM / 4 };

    if (c->output_size > 3 * QUARTER) {
        memmove(c->output + QUARTER, c->output + c->output_size - QUARTER, QUARTER);
        c->output_size = 2 * QUARTER;
    }
    ssize_t got = c->printed < 0 ? 0 : read(c->printed, c->output + c->output_size, QUARTER - 1);
    if (got == 0)
        close_end(&c->printed);
    for (ssize_t i = 0; i < got; i++, c->output_size++)
        if (!c->output[c->output_size])
            c->output[c->output_size] = ' ';
    c->output[c->output_size] = 0;
    return got > 0;
}

/* A pipe holds little, so more than this comes from a process that is still writing. */
static void drain_printed(child *c)
{
    for (int pieces = 0; pieces < 64 && read_printed(c);)
        pieces++;
}

void child_request(child *c, const char *line)
{
    drain_printed(c);
    c->output[c->output_size = 0] = 0;
    /* If the server is gone, child_wait will tell. */
    if (write(c->requests, line, strlen(line)) < 0)
        close_end(&c->requests);
}

/* Adds to the `*length` characters of the reply, and gives whether it is whole. */
static bool read_reply(child *c, size_t *length)
{
    char next = 0;
    ssize_t got = -1;

    while (c->replies >= 0 && *length < sizeof c->reply - 1 && (got = read(c->replies, &next, 1)) == 1 && next != '\n')
        c->reply[(*length)++] = next;
    if (got == 0)
        close_end(&c->replies);
    c->reply[*length] = 0;
    return next == '\n' || *length == sizeof c->reply - 1;
}

void child_stop(child *c)
{
    if (!c->pid)
        return;
    kill(-c->pid, SIGKILL);
    kill(c->pid, SIGKILL); /* it may have left its group */
    running_group = 0;
    waitpid(c->pid, NULL, 0);
    drain_printed(c);
    close_end(&c->requests);
    close_end(&c->replies);
    close_end(&c->printed);
    c->pid = 0;
}

static child_news stop_with(child *c, child_event event, int number)
{
    child_stop(c);
    return (child_news){event, number};
}

/* The naps grow longer once the child has kept us waiting. */
static void nap(double seconds_waited)
{
    enum { SHORT_NANOSECONDS = 50000, LONG_NANOSECONDS = 1000000 };
    const double patience = 0.05;

    nanosleep(&(struct timespec){0, seconds_waited < patience ? SHORT_NANOSECONDS : LONG_NANOSECONDS}, NULL);
}

child_news child_wait(child *c, double seconds)
{
    enum { PATIENCE_MS = 50 };
    double start = seconds_now();

    for (size_t length = 0;;) {
        /* It is not reaped yet, so that its number cannot go to another process before its group is killed. */
        siginfo_t end = {0};
        waitid(P_PID, (id_t)c->pid, &end, WEXITED | WNOHANG | WNOWAIT);
        read_printed(c);
        if (read_reply(c, &length)) {
            drain_printed(c);
            return (child_news){CHILD_REPLIED, 0};
        }
        if (interrupted)
            return stop_with(c, CHILD_INTERRUPTED, interrupted);
        if (end.si_pid)
            return stop_with(c, end.si_code == CLD_EXITED ? CHILD_EXITED : CHILD_KILLED, end.si_status);

        double waited = seconds_now() - start;
        if (waited > seconds)
            return stop_with(c, CHILD_TIMED_OUT, 0);
        /* Once its pipes are closed, the end is usually microseconds away. */
        if (c->printed < 0 && c->replies < 0)
            nap(waited);
        else
            poll((struct pollfd[]){{c->printed, POLLIN, 0}, {c->replies, POLLIN, 0}}, 2, PATIENCE_MS);
    }
}

static int await_worker(const pid_t *pids, uint64_t count, bool *has_told)
{
    int status;

    while (waitpid(pids[0], &status, WNOHANG) == 0) {
        for (uint64_t i = 0; interrupted && !*has_told && i < count; i++)
            kill(pids[i], SIGTERM);
        *has_told |= interrupted != 0;
        poll(NULL, 0, 10);
    }
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    return refuse(NULL, "a job died of %s", signal_name(WTERMSIG(status)));
}

int run_workers(int (*work)(void *user, uint64_t index), void *user, uint64_t count)
{
    pid_t *pids = calloc((size_t)count, sizeof *pids);
    int status = pids ? EXIT_OK : refuse(NULL, "out of memory");
    uint64_t started = 0;
    bool has_told = false;

    fflush(NULL);
    while (started < count && status == EXIT_OK) {
        pid_t pid = fork();
        if (pid == 0) {
            leave_parent(SIGTERM);
            signal(SIGTTOU, SIG_IGN);
            status = work(user, started);
            fflush(NULL);
            _exit(status);
        }
        if (pid < 0)
            status = refuse(NULL, "cannot start a job: %s", strerror(errno));
        else
            pids[started++] = pid;
    }
    for (uint64_t i = 0; i < started; i++)
        status = worse(status, await_worker(pids + i, started - i, &has_told));
    free(pids);
    return status;
}

void *share_memory(size_t size)
{
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    return block == MAP_FAILED ? NULL : block;
}

bool make_private_folder(char *path)
{
    return mkdtemp(path) != NULL;
}
#endif
