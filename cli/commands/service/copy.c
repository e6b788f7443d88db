#include "cli/command.h"
#include "cli/progress.h"
#include "store/store.h"

static void show_progress(bool verifying, int64_t done, int64_t total)
{
    if (done == 1)
        cli_progress_step(verifying ? "verifying" : "copying", total);
    cli_progress_at(done);
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    struct tl_copying copying = {.on_progress = show_progress};
    cli_progress_step("comparing", 0);
    if (!tl_store_copy(arguments->operands[0], arguments->operands[1], &copying, error))
        return false;
    cli_progress_end();
    printf("Copied %s of %s, and verified that the stores are equal.\n", cli_count(copying.copied).text,
           cli_matches(copying.matches).text);
    return true;
}

const struct cli_command CLI_COPY = {
    .name = "copy",
    .synopsis = "FROM_STORE TO_STORE",
    .operands = 2,
    .summary = "Move a store between SQLite and PostgreSQL, and verify it",
    .details = "Each store is an SQLite file or a postgresql:// URL, and TO_STORE starts empty. Run it again to go on\n"
               "after a break, or to bring over what has changed since. Stop the service before the last run.",
    .example = "tickline copy tickline.db postgresql://tickline@db.internal/tickline",
    .options = (const struct cli_option[]){{0}},
    .run = run,
};
