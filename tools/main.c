/* The `hlo` command. This file picks a *subcommand* from commands.def, and each of those has a file of its own
 * beside this one. Their parts lie in the folders: support/ for files, options and messages; backend/ for running
 * other compilers; diff/, hunt/ and trace/ for the subcommands that test and explain.
 *
 * - The command uses the library's public API alone, so whatever it does, any C program can do.
 * - Processes, threads, files and clocks belong here. The library has none.
 * - The exit status is 0 for success, 1 if a check failed, 2 for bad usage or input, and 3 for an inconclusive test. */
#include <errno.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef HAVE_SIGACTION
#include <signal.h>
#endif

#include "support/command.h"
#include "support/output.h"

#define COMMAND(name) extern const command name##_command;
#include "commands.def"
#undef COMMAND

static const command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.def"
#undef COMMAND
};

static void print_overview(FILE *out)
{
    fputs("Usage: hlo COMMAND [ARGUMENT...]\nEvaluates XLA HLO and StableHLO modules.\n\nCommands:\n", out);
    for (size_t i = 0; i < COUNT(commands); i++)
        fprintf(out, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'hlo COMMAND --help' describes one; 'hlo --version' prints the release.\n"
          "Exit status: 0 success; 1 a check failed; 2 bad usage, bad input or a limit; 3 inconclusive.\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_REFUSED;
    }
    bool wants_help = !strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h");
    if (wants_help && argc == 2) {
        print_overview(stdout);
        return EXIT_OK;
    }
    if (!strcmp(argv[1], "--version"))
        return print_version();

    const char *name = argv[1 + wants_help];
    for (size_t i = 0; i < COUNT(commands); i++)
        if (!strcmp(name, commands[i]->name))
            return wants_help ? print_help(commands[i]) : invoke(commands[i], argc - 2, argv + 2);
    return refuse(NULL, "'%s' is not a command; 'hlo --help' lists them, and 'hlo run MODULE' evaluates a file", name);
}

int main(int argc, char **argv)
{
#ifdef HAVE_SIGACTION
    /* A closed pipe and a file past its quota become failed writes, which are reported and cleaned up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
#endif
#ifdef __wasi__
    /* A WASI program starts at the root. If the host does not share its own folder, it stays there. */
    if (getenv("PWD"))
        (void)chdir(getenv("PWD"));
#endif
#ifndef __wasi__
    /* A library that was built with -Ofast sets the processor to flush subnormal numbers as it is loaded. */
    fesetenv(FE_DFL_ENV);
#endif
    int status = dispatch(argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout))
        status = errno == EPIPE ? EXIT_REFUSED : refuse(NULL, "cannot write to standard output: %s", strerror(errno));
    return publish_outputs(status);
}
