#include "cli/source.h"
#include "cli/stream.h"
#include "formats/records/claims.h"
#include "formats/records/formats.h"

static bool add_claim(void *audit, struct tl_client_claim claim, struct tl_error *error)
{
    return tl_audit_add(audit, claim) || tl_fail(error, TL_BAD_RECORD, "the claim is out of range; correct it");
}

static bool run(const struct cli_arguments *arguments, struct tl_error *error)
{
    const char *path = arguments->operands[0];
    struct tl_audit_memory memory;
    struct tl_audit *audit = tl_audit_init(&memory);
    struct tl_claim_reading claims = {.latest.received_us = TL_UNKNOWN, .usual_epoch = TL_UNKNOWN, add_claim, audit};
    struct cli_stream stream;
    bool ok = cli_stream_open(&stream, path, 0, error) &&
              tl_read_claims(&claims, tl_format_of_file(path, stream.input.window), &stream.input, error);
    cli_stream_close(&stream);
    if (ok) {
        cli_note_ignored(cli_name_of(path), &claims.reading);
        cli_print_json(tl_json_finding(audit));
    }
    tl_reading_release(&claims.reading);
    return ok || tl_fail_within(error, "%s", cli_name_of(path));
}

const struct cli_command CLI_CLOCK_AUDIT = {
    .name = "clock audit",
    .synopsis = "FILE",
    .operands = 1,
    .summary = "Tell whether a client's clock ran fast or slow",
    .details =
        "FILE is CSV or JSON Lines in order of receipt, with received_us, claimed_us, offset_us and perhaps epoch.\n"
        "- is standard input. The verdict is fast, slow, clean or unknown. It is evidence, not proof.",
    .example = "tickline clock audit fixtures/claims.csv",
    .options = (const struct cli_option[]){{0}},
    .run = run,
};
