#include "formats/records/claims.h"

#include "base/error.h"
#include "formats/beside/claim_batches.h"
#include "formats/records/formats.h"
#include "formats/text/json.h"

static const struct tl_field FIELDS[] = {
    {"received_us", TL_FIELD_RECEIVED, TL_AS_WHOLE},
    {"claimed_us", TL_FIELD_CLAIMED, TL_AS_WHOLE},
    {"offset_us", TL_FIELD_OFFSET, TL_AS_WHOLE},
    {"epoch", TL_FIELD_EPOCH, TL_AS_WHOLE},
    {0},
};

static bool take(struct tl_reading *reading, const struct tl_fields *fields, struct tl_error *error)
{
    struct tl_claim_reading *claims = (struct tl_claim_reading *)reading;
    for (const struct tl_field *field = FIELDS; field->id != TL_FIELD_EPOCH; field++) {
        if (!(fields->given & 1U << field->id))
            return tl_fail(error, TL_BAD_RECORD, "the claim has no %s; give %s", field->name, reading->kind->names);
    }
    int64_t usual_epoch = claims->usual_epoch != TL_UNKNOWN ? claims->usual_epoch : claims->latest.epoch;
    struct tl_client_claim claim = {fields->record.has & TL_HAS_EPOCH ? fields->record.epoch : usual_epoch,
                                    fields->claim_us[0], fields->claim_us[1], fields->claim_us[2]};
    if (!tl_check_claim_order(claims->latest, claim, error))
        return false;
    claims->latest = claim;
    return claims->take(claims->context, claim, error);
}

bool tl_read_claims(struct tl_claim_reading *claims, const struct tl_format *format, struct tl_input *input,
                    struct tl_error *error)
{
    static const struct tl_row_kind CLAIMS = {FIELDS, "received_us, claimed_us and offset_us", take};
    claims->reading.kind = &CLAIMS;
    if (!tl_has_rows(format))
        return tl_fail(error, TL_BAD_MEDIA_TYPE,
                       "a timeline or a game's file holds no claims; give them as CSV or JSON");
    return tl_read_text(&claims->reading, format, input, error);
}

json_t *tl_json_claim(struct tl_client_claim claim)
{
    return json_pack("{sI sI sI sI}", "received_us", (json_int_t)claim.received_us, "claimed_us",
                     (json_int_t)claim.claimed_us, "offset_us", (json_int_t)claim.offset_us, "epoch",
                     (json_int_t)claim.epoch);
}

json_t *tl_json_finding(const struct tl_audit *audit)
{
    static const char *const VERDICTS[] = {"unknown", "clean", "slow", "fast"};
    struct tl_finding finding;
    tl_audit_finding(audit, &finding);
    if (finding.verdict < TL_AUDIT_SLOW)
        finding.rate_ppm = finding.epoch = finding.since_us = TL_UNKNOWN;
    return json_pack("{ss so so so sI}", "verdict", VERDICTS[finding.verdict], "rate_ppm",
                     tl_json_number(finding.rate_ppm), "since_us", tl_json_number(finding.since_us), "epoch",
                     tl_json_number(finding.epoch), "claims", (json_int_t)finding.claims);
}
