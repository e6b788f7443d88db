/* What a client and its transport share. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Either may be NULL. */
struct tl_credentials {
    const char *token, *ca_file;
};

struct tl_client {
    void *transport;             /* transport.h */
    char *base;                  /* The URL that paths are added to. */
    _Atomic int64_t deadline_ms; /* By tl_system_ms, or 0. Another thread may set it to cut a request short. */
    bool has_reached;            /* The service has answered at least once, or a proxy has said that it is down. */
    long status;                 /* Of the latest reply, or 0 if none came. */
    bool sent_problem;           /* That reply was the service's own refusal, and not a proxy's. */
    int64_t retry_after_ms;      /* As the latest reply asked. */
};

struct tl_call {
    const char *method; /* GET if NULL. */
    const char *path;
    const char *header; /* More header lines, with \n between them, or NULL. */
    const void *body;
    size_t length;
    /* Takes a successful reply as it arrives, in place of `reply`. False ends the call as a success. */
    bool (*sink)(void *context, const char *bytes, size_t length);
    void *context;
};
