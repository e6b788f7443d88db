/* The times that clients claim, from CSV and JSON, and verdicts on them as JSON. */
#pragma once

#include <tickline_audit.h>

#include "formats/records/reading.h"

struct tl_claim_reading {
    struct tl_reading reading;
    /* The claim before. Its epoch goes to one that has none. `received_us` is TL_UNKNOWN if there was none. */
    struct tl_client_claim latest;
    int64_t usual_epoch; /* If it is not TL_UNKNOWN, that epoch goes instead. */
    bool (*take)(void *context, struct tl_client_claim claim, struct tl_error *error);
    void *context;
};

/* Refuses claims that are out of order. The caller releases `reading`. */
bool tl_read_claims(struct tl_claim_reading *claims, const struct tl_format *format, struct tl_input *input,
                    struct tl_error *error);

json_t *tl_json_claim(struct tl_client_claim claim);
json_t *tl_json_finding(const struct tl_audit *audit);
