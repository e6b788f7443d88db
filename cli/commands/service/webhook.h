/* Delivers events as signed webhooks, by the Standard Webhooks convention. */
#pragma once

#include "client/client.h"

enum { CLI_MOST_SECRETS = 4, CLI_MOST_SECRET_BYTES = 64 };

struct cli_webhook {
    struct tl_client client;
    const char *rest; /* Of the URL, after the client's base. */
    struct cli_secret {
        uint8_t bytes[CLI_MOST_SECRET_BYTES];
        size_t length;
    } secrets[CLI_MOST_SECRETS];
    size_t secret_count;
};

/* The secrets are those in TICKLINE_WEBHOOK_SECRET. Close the webhook whatever the result. */
bool cli_webhook_open(struct cli_webhook *webhook, const char *url, struct tl_error *error);
void cli_webhook_close(struct cli_webhook *webhook);
/* Tries until the receiver takes it, or says that it wants no more. `id` is the same whenever one event is sent. */
bool cli_webhook_deliver(struct cli_webhook *webhook, const char *id, const char *type, json_t *data,
                         struct tl_error *error);
