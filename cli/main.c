#include <signal.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/commands/table.h"
#include "cli/zones.h"
#include "formats/text/json.h"

static void print_usage(FILE *out)
{
    fputs("Usage: tickline COMMAND ...\n\nTickline is the authority on time in a game match.\n\nCommands:\n", out);
    for (size_t i = 0; CLI_COMMANDS[i] != NULL; i++)
        fprintf(out, "  %-14s %s\n", CLI_COMMANDS[i]->name, CLI_COMMANDS[i]->summary);
    fputs("\nRun 'tickline COMMAND --help' for its options and an example, and 'tickline --version' for the version.\n",
          out);
}

/* How many of the words make up the command's name, or 0. */
static int words_naming(const struct cli_command *command, int count, char **words)
{
    size_t first = strcspn(command->name, " ");
    if (count < 1 || !tl_slice_is((struct tl_slice){command->name, first}, words[0]))
        return 0;
    if (command->name[first] == '\0')
        return 1;
    return count > 1 && strcmp(command->name + first + 1, words[1]) == 0 ? 2 : 0;
}

static int dispatch(int argc, char **argv)
{
    bool asks_help =
        argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0);
    for (size_t i = 0; CLI_COMMANDS[i] != NULL; i++) {
        int words = words_naming(CLI_COMMANDS[i], argc - 1 - asks_help, argv + 1 + asks_help);
        if (words > 0)
            return asks_help ? cli_run(CLI_COMMANDS[i], 2, (char *[]){argv[0], "--help", NULL})
                             : cli_run(CLI_COMMANDS[i], argc - words, argv + words);
    }
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        return puts("tickline " TL_VERSION) == EOF;
    bool names_group = argc > 1 && strcmp(argv[1], "clock") == 0;
    asks_help |= names_group && argc == 3 && strcmp(argv[2], "--help") == 0;
    if (names_group && !asks_help)
        cli_note("clock is half a command; write clock replay or clock audit");
    else if (argc > 1 && !asks_help)
        cli_note("\"%s\" is not a command", argv[1]);
    print_usage(asks_help ? stdout : stderr);
    return asks_help ? EXIT_SUCCESS : 2;
}

int main(int argc, char **argv)
{
    /* Both come back as errors from the call that met them. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    tl_json_init();
    cli_use_system_zones();
    return dispatch(argc, argv);
}
