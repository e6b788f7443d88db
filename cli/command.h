/* What a command is, and what every command may use. */
#pragma once

#include <jansson.h>
#include <string.h>

#include "base/error.h"
#include "formats/text/json.h"

struct cli_option {
    const char *name;
    const char *value; /* Its placeholder in the help, or NULL for a flag. */
    const char *help;
    char letter;
    bool repeats;
    bool is_argument; /* It stands for the query argument of the same name in the command's HTTP route. */
};

struct cli_given {
    const char *name, *value;
};

struct cli_arguments {
    char *const *operands;
    size_t operand_count;
    const struct cli_given *given;
    size_t given_count;
    bool asks_for_help;
};

struct cli_command {
    const char *name; /* One word or two. */
    const char *synopsis;
    size_t operands;
    bool takes_more_operands;
    const char *summary, *details, *example;
    const struct cli_option *options; /* Ended by one without a name. */
    bool takes_log_options;           /* Those of formats/adapter/options.h too. */
    /* TL_BAD_REQUEST is bad usage. */
    bool (*run)(const struct cli_arguments *arguments, struct tl_error *error);
};

/* Parses the words after the command's name, runs it, and gives the exit status. */
int cli_run(const struct cli_command *command, int argc, char **argv);

/* NULL if absent, and "" for a flag that is given. */
const char *cli_option(const struct cli_arguments *arguments, const char *name);
/* Leaves `value` alone if the option is absent. */
bool cli_integer_option(const struct cli_arguments *arguments, const char *name, int64_t least, int64_t most,
                        int64_t *value, struct tl_error *error);

#define CLI_JSON_OPTION \
    { \
        "json", .help = "print what the HTTP route would" \
    }

/* Prints a line of JSON, and releases it. */
void cli_print_json(json_t *value);
/* Prints a line on standard error, with anything unprintable in it replaced. */
TL_PRINTF(1) void cli_note(const char *format, ...);

/* A label or a tag as it is safe to show on a terminal. NULL gives "-". */
struct cli_label {
    char text[260];
};
struct cli_label cli_label(const char *text);
/* "-o, --output OUT.tkl" */
struct cli_label cli_option_usage(const struct cli_option *option);

/* The one command whose help lists a log's options. */
#define CLI_LISTS_LOG_OPTIONS "import"
#define CLI_LOG_OPTIONS_HELP "It also takes a log's options, which 'tickline " CLI_LISTS_LOG_OPTIONS " --help' lists."
enum { CLI_MOST_OPTIONS = 48 };
/* A command's own options, and with `and_log` those of a log too if it takes them. Ended by one without a name. */
struct cli_options {
    struct cli_option all[CLI_MOST_OPTIONS + 1];
};
struct cli_options cli_options_of(const struct cli_command *command, bool and_log);

/* A field of microseconds as clock text, or "-". */
struct tl_text cli_clock(const json_t *object, const char *key);

/* "1,234,567" */
struct tl_text cli_count(int64_t count);
/* "1 match", "1,234 matches" */
struct cli_label cli_matches(int64_t count);
static inline const char *cli_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
