/* The speed audit: tells from the times that a client claims whether its clock runs fast or slow.
 *
 * Drop this file and tickline_audit.c into a game server. They need no library and allocate nothing. Keep one audit for
 * each client, and call it from one thread at a time. A verdict is evidence for a person, not proof (docs/clock.md).
 */
#ifndef TICKLINE_AUDIT_H
#define TICKLINE_AUDIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One report from a client. Its fields are fixed. Send at least one a second, and five for the quickest verdict. */
struct tl_client_claim {
    int64_t epoch;
    int64_t received_us; /* Server time at receipt. */
    int64_t claimed_us;  /* The server time that the client claimed as it sent it. */
    int64_t offset_us;   /* The client's applied offset. */
};

/* Each outranks those before it. */
enum tl_audit_verdict { TL_AUDIT_UNKNOWN, TL_AUDIT_CLEAN, TL_AUDIT_SLOW, TL_AUDIT_FAST };

struct tl_finding {
    enum tl_audit_verdict verdict;
    /* If it is fast or slow: what the clock gained, and from which instant, as first found. */
    int64_t rate_ppm;
    int64_t epoch, since_us;
    int64_t claims; /* How many were taken. */
};

struct tl_audit;

/* Room for an audit of any length, anywhere. It needs no freeing. */
struct tl_audit_memory {
    int64_t opaque[2048];
};

struct tl_audit *tl_audit_init(struct tl_audit_memory *memory);

/* Takes claims in order of receipt. One that is out of order, or beyond +-(2^53 - 1), gives false and changes nothing.
 * A higher epoch starts afresh, and keeps only the verdict.
 */
bool tl_audit_add(struct tl_audit *audit, struct tl_client_claim claim);

void tl_audit_finding_sized(const struct tl_audit *audit, struct tl_finding *finding, size_t size);
static inline void tl_audit_finding(const struct tl_audit *audit, struct tl_finding *finding)
{
    tl_audit_finding_sized(audit, finding, sizeof *finding);
}

#ifdef __cplusplus
}
#endif

#endif
