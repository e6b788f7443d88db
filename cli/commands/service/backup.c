#include "cli/command.h"
#include "cli/progress.h"
#include "store/store.h"

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    if (strcmp(arguments->operands[1], "-") == 0)
        return tl_fail(error, TL_BAD_REQUEST, "a store cannot go to standard output; name a file");
    cli_progress_step("copying", 0);
    if (!tl_store_backup(arguments->operands[0], arguments->operands[1], error))
        return false;
    cli_progress_end();
    printf("Wrote %s. To restore, serve it: tickline serve --store %s\n", arguments->operands[1],
           arguments->operands[1]);
    return true;
}

const struct cli_command CLI_BACKUP = {
    .name = "backup",
    .synopsis = "STORE OUT",
    .operands = 2,
    .summary = "Copy an SQLite store, also while it is being served",
    .details = "The copy has every batch that was acknowledged before it began. OUT must not exist.",
    .example = "tickline backup tickline.db tickline-2026-03-01.db",
    .options = (const struct cli_option[]){{0}},
    .run = run,
};
