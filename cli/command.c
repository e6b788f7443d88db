#include "cli/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/time_text.h"
#include "base/utf8.h"
#include "cli/progress.h"
#include "formats/answers/answers.h"

#include "formats/adapter/options.h"

enum { FIRST_LONG_OPTION = 256, EXIT_USAGE = 2 };

static bool printed_json;

void cli_print_json(json_t *value)
{
    cli_progress_end();
    json_dumpf(value, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(value);
    printed_json = true;
}

/* A mistyped command line can put a URL where a message quotes it. */
static void hide_passwords(char *text)
{
    for (char *url = strstr(text, "://"); url != NULL; url = strstr(url + 1, "://")) {
        char *end = url + strcspn(url, " \"");
        char *host = memrchr(url, '@', (size_t)(end - url));
        char *colon = host != NULL ? memchr(url + 1, ':', (size_t)(host - url - 1)) : NULL;
        if (colon != NULL)
            memmove(colon, host, strlen(host) + 1);
    }
    for (char *value = text; (value = strstr(value, "password=")) != NULL;) {
        value += strlen("password=");
        char *end = value + strcspn(value, "& \"");
        memmove(value, end, strlen(end) + 1);
    }
}

void cli_note(const char *format, ...)
{
    char text[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    tl_make_printable(text);
    hide_passwords(text);
    cli_progress_make_room();
    fprintf(stderr, "tickline: %s\n", text);
}

struct cli_label cli_label(const char *text)
{
    struct cli_label out;
    snprintf(out.text, sizeof out.text, "%s", text != NULL ? text : "-");
    tl_make_printable(out.text);
    return out;
}

struct tl_text cli_clock(const json_t *object, const char *key)
{
    const json_t *us = json_object_get(object, key);
    return json_is_integer(us) ? tl_format_clock(json_integer_value(us), 1) : (struct tl_text){"-"};
}

struct tl_text cli_count(int64_t count)
{
    struct tl_text out = {0};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    for (int from = 0, to = 0; from < length; from++) {
        if (from > (count < 0) && (length - from) % 3 == 0)
            out.text[to++] = ',';
        out.text[to++] = digits[from];
    }
    return out;
}

struct cli_label cli_matches(int64_t count)
{
    struct cli_label out;
    snprintf(out.text, sizeof out.text, "%s match%s", cli_count(count).text, count == 1 ? "" : "es");
    return out;
}

const char *cli_option(const struct cli_arguments *arguments, const char *name)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (strcmp(arguments->given[i].name, name) == 0)
            return arguments->given[i].value;
    }
    return NULL;
}

bool cli_integer_option(const struct cli_arguments *arguments, const char *name, int64_t least, int64_t most,
                        int64_t *value, struct tl_error *error)
{
    return tl_read_bounded(name, cli_option(arguments, name), least, most, value, error);
}

struct cli_label cli_option_usage(const struct cli_option *option)
{
    struct cli_label usage;
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    snprintf(usage.text, sizeof usage.text, "%s--%s %s", option->letter != 0 ? letter : "", option->name,
             option->value != NULL ? option->value : "");
    return usage;
}

struct cli_options cli_options_of(const struct cli_command *command, bool and_log)
{
    struct cli_options options = {0};
    struct cli_option *next = options.all;
    for (const struct cli_option *own = command->options; own->name != NULL; own++)
        *next++ = *own;
    for (const struct tl_log_option *log = TL_LOG_OPTIONS; and_log && command->takes_log_options && log->name != NULL;
         log++)
        *next++ = (struct cli_option){log->name, log->value, log->help, .repeats = log->repeats};
    return options;
}

static void print_help(const struct cli_command *command)
{
    bool lists_log_options = strcmp(command->name, CLI_LISTS_LOG_OPTIONS) == 0;
    struct cli_options options = cli_options_of(command, lists_log_options);
    printf("Usage: tickline %s %s\n\n%s.\n%s\n", command->name, command->synopsis, command->summary, command->details);
    if (command->options->name != NULL)
        puts("\nOptions:");
    for (const struct cli_option *option = options.all; option->name != NULL; option++)
        printf("  %-25s %s\n", cli_option_usage(option).text, option->help);
    if (command->takes_log_options && !lists_log_options)
        puts("\n" CLI_LOG_OPTIONS_HELP);
    printf("\nExample:\n  %s\n", command->example);
}

/* What getopt_long wants to be told about a command. --help is 'h'. */
struct grammar {
    struct option longs[CLI_MOST_OPTIONS + 2];
    char shorts[2 * CLI_MOST_OPTIONS + 3];
};

static void describe(const struct cli_option *options, struct grammar *grammar)
{
    *grammar = (struct grammar){.longs = {{"help", no_argument, NULL, 'h'}}, .shorts = ":h"};
    char *shorts = grammar->shorts + 2;
    for (int i = 0; options[i].name != NULL; i++) {
        grammar->longs[i + 1] = (struct option){options[i].name, options[i].value != NULL, NULL, FIRST_LONG_OPTION + i};
        if (options[i].letter != 0) {
            *shorts++ = options[i].letter;
            *shorts++ = ':';
        }
    }
}

static const struct cli_option *option_for(const struct cli_option *options, int code)
{
    for (int i = 0; options[i].name != NULL; i++) {
        if (code == FIRST_LONG_OPTION + i || code == options[i].letter)
            return &options[i];
    }
    return NULL;
}

static bool parse(const struct cli_command *command, int argc, char **argv, struct cli_given *given,
                  struct cli_arguments *arguments, struct tl_error *error)
{
    struct grammar grammar;
    struct cli_options options = cli_options_of(command, true);
    describe(options.all, &grammar);
    for (int code; (code = getopt_long(argc, argv, grammar.shorts, grammar.longs, NULL)) != -1;) {
        const struct cli_option *option = option_for(options.all, code);
        arguments->asks_for_help = code == 'h';
        if (arguments->asks_for_help)
            return true;
        if (option == NULL)
            return tl_fail(error, TL_BAD_REQUEST, code == ':' ? "%s needs a value" : "%s is not one of its options",
                           argv[optind - 1]);
        if (!option->repeats && cli_option(arguments, option->name) != NULL)
            return tl_fail(error, TL_BAD_REQUEST, "--%s is given twice; give it once", option->name);
        given[arguments->given_count++] = (struct cli_given){option->name, option->value != NULL ? optarg : ""};
    }
    arguments->operands = argv + optind;
    arguments->operand_count = (size_t)(argc - optind);
    return arguments->operand_count == command->operands ||
           (command->takes_more_operands && arguments->operand_count > command->operands) ||
           tl_fail(error, TL_BAD_REQUEST, "expected: tickline %s %s", command->name, command->synopsis);
}

static int report(const struct cli_command *command, const struct cli_arguments *arguments,
                  const struct tl_error *error)
{
    cli_note("%s", error->detail);
    if (error->code == TL_BAD_REQUEST) {
        fprintf(stderr, "Try 'tickline %s --help'.\n", command->name);
        return EXIT_USAGE;
    }
    if (cli_option(arguments, "json") != NULL && !printed_json)
        cli_print_json(tl_json_problem(error));
    return EXIT_FAILURE;
}

int cli_run(const struct cli_command *command, int argc, char **argv)
{
    struct tl_error error = {.code = TL_UNAVAILABLE};
    struct cli_given *given = calloc((size_t)argc, sizeof *given);
    struct cli_arguments arguments = {.given = given};
    bool ok = given != NULL ? parse(command, argc, argv, given, &arguments, &error) : tl_no_memory(&error);
    if (ok && arguments.asks_for_help)
        print_help(command);
    else if (ok)
        ok = command->run(&arguments, &error);
    cli_progress_end();
    int status = ok ? EXIT_SUCCESS : report(command, &arguments, &error);
    free(given);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        cli_note("cannot write the output: %s", strerror(errno));
    return EXIT_FAILURE;
}
