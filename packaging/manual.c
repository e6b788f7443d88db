/* Prints the man page, from the commands' own help. */
#include <string.h>

#include "cli/command.h"
#include "cli/commands/table.h"

static void put_text(const char *text)
{
    fputs("\\&", stdout);
    for (; *text != '\0'; text++) {
        const char *escaped = *text == '-'     ? "\\-"
                              : *text == '\\'  ? "\\e"
                              : *text == '\''  ? "\\(aq"
                              : *text != '\n'  ? NULL
                              : text[1] == ' ' ? "\n.br\n\\&"
                                               : "\n\\&";
        if (escaped != NULL)
            fputs(escaped, stdout);
        else
            putchar(*text);
    }
}

static void put_line(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    put_text(text);
    fputs(after, stdout);
}

static void put_command(const struct cli_command *command)
{
    printf(".SS \"tickline %s\"\n", command->name);
    put_line("\\fI", command->synopsis, "\\fR\n.PP\n");
    put_line("", command->summary, ".\n");
    put_line("", command->details, "\n");
    bool lists_log_options = strcmp(command->name, CLI_LISTS_LOG_OPTIONS) == 0;
    struct cli_options options = cli_options_of(command, lists_log_options);
    if (command->takes_log_options && !lists_log_options)
        put_line("", CLI_LOG_OPTIONS_HELP, "\n");
    for (const struct cli_option *option = options.all; option->name != NULL; option++) {
        put_line(".TP\n\\fB", cli_option_usage(option).text, "\\fR\n");
        put_line("", option->help, "\n");
    }
    put_line(".PP\nExample:\n.RS\n", command->example, "\n.RE\n");
}

int main(void)
{
    puts(".TH TICKLINE 1 \"\" \"Tickline " TL_VERSION "\"\n.nh\n.ad l\n"
         ".SH NAME\ntickline \\- the authority on time in a game match\n"
         ".SH SYNOPSIS\n.B tickline\n.I COMMAND\n\\&...\n"
         ".SH DESCRIPTION\nTickline records a match's frames and events, converts between frame, session time, "
         "match time and UTC, and serves the answers over HTTP.\n"
         ".SH COMMANDS");
    for (size_t i = 0; CLI_COMMANDS[i] != NULL; i++)
        put_command(CLI_COMMANDS[i]);
    puts(".SH ENVIRONMENT\n.TP\n.B TICKLINE_TOKEN\nThe token that commands send to a service.\n"
         ".TP\n.B TICKLINE_WRITE_TOKEN, TICKLINE_APPEND_TOKEN, TICKLINE_READ_TOKEN\nThose that a service accepts.\n"
         ".TP\n.B TICKLINE_SIGNING_KEY\nThe keys of tokens with a scope.\n"
         ".TP\n.B TICKLINE_WEBHOOK_SECRET\nThe secrets that sign webhooks.\n"
         ".TP\n.B CURL_CA_BUNDLE\nThe certificates that commands trust for HTTPS.\n"
         ".TP\n.B PGPASSWORD\nThe password for a PostgreSQL store.\n"
         ".SH FILES\n.TP\n.I /etc/tickline/environment\nThe environment of tickline.service.\n"
         ".SH EXIT STATUS\n0 for success, 1 for failure and 2 for bad usage.\n"
         ".SH SEE ALSO\nThe manual, which is installed in\n.IR share/doc/tickline .");
    return fflush(stdout) != 0;
}
