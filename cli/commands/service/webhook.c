#include "cli/commands/service/webhook.h"

#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/arithmetic.h"
#include "cli/remote.h"
#include "formats/text/json.h"
#include "http/signing/token.h"
#include "system/clocks.h"

enum { LEAST_SECRET_BYTES = 24, SHA256_BYTES = 32, ANSWER_WITHIN_MS = 20000, HTTP_GONE = 410 };

static bool add_secret(struct cli_webhook *webhook, struct tl_slice text)
{
    static const char PREFIX[] = "whsec_";
    size_t skipped = strncmp(text.at, PREFIX, sizeof PREFIX - 1) == 0 ? sizeof PREFIX - 1 : 0;
    gnutls_datum_t encoded = {(unsigned char *)text.at + skipped, (unsigned)(text.length - skipped)};
    gnutls_datum_t secret = {0};
    bool ok = webhook->secret_count < CLI_MOST_SECRETS && gnutls_base64_decode2(&encoded, &secret) == 0 &&
              secret.size >= LEAST_SECRET_BYTES && secret.size <= CLI_MOST_SECRET_BYTES;
    if (ok) {
        webhook->secrets[webhook->secret_count].length = secret.size;
        memcpy(webhook->secrets[webhook->secret_count++].bytes, secret.data, secret.size);
    }
    gnutls_free(secret.data);
    return ok;
}

static bool read_secrets(struct cli_webhook *webhook, struct tl_error *error)
{
    const char *secrets = getenv("TICKLINE_WEBHOOK_SECRET");
    bool ok = true;
    for (struct tl_slice secret; ok && tl_next_secret(&secrets, &secret);)
        ok = add_secret(webhook, secret);
    return (ok && webhook->secret_count > 0) ||
           tl_fail(error, TL_BAD_REQUEST,
                   "TICKLINE_WEBHOOK_SECRET must have one to four secrets of 24 to 64 bytes; make one with echo "
                   "whsec_$(openssl rand -base64 32)");
}

/* The service's token is not for the receiver. */
bool cli_webhook_open(struct cli_webhook *webhook, const char *url, struct tl_error *error)
{
    *webhook = (struct cli_webhook){0};
    char *base = strndup(url, strcspn(url, "?"));
    bool ok =
        (base != NULL || tl_no_memory(error)) && read_secrets(webhook, error) &&
        (tl_client_open(&webhook->client, base, (struct tl_credentials){.ca_file = cli_credentials().ca_file}, error) ||
         tl_fail_within(error, "--post"));
    free(base);
    webhook->rest = ok ? url + strlen(webhook->client.base) : NULL;
    return ok;
}

void cli_webhook_close(struct cli_webhook *webhook)
{
    tl_client_close(&webhook->client);
}

static bool print_signature(FILE *out, const struct cli_secret *secret, const char *content)
{
    uint8_t digest[SHA256_BYTES];
    gnutls_datum_t encoded = {0};
    bool ok =
        gnutls_hmac_fast(GNUTLS_MAC_SHA256, secret->bytes, secret->length, content, strlen(content), digest) == 0 &&
        gnutls_base64_encode2(&(gnutls_datum_t){digest, sizeof digest}, &encoded) == 0;
    if (ok)
        fprintf(out, " v1,%.*s", (int)encoded.size, (const char *)encoded.data);
    gnutls_free(encoded.data);
    return ok;
}

/* Each try is signed anew, since receivers refuse an old timestamp. */
static bool write_headers(const struct cli_webhook *webhook, const char *id, const char *body, char *headers,
                          size_t size)
{
    int64_t now_s = tl_calendar_us() / TL_SECOND_US;
    char *content;
    if (asprintf(&content, "%s.%" PRId64 ".%s", id, now_s, body) < 0)
        return false;
    FILE *out = fmemopen(headers, size, "w");
    bool ok = out != NULL && fprintf(out,
                                     "Content-Type: application/json\nwebhook-id: %s\nwebhook-timestamp: %" PRId64
                                     "\nwebhook-signature:",
                                     id, now_s) > 0;
    for (size_t i = 0; ok && i < webhook->secret_count; i++)
        ok = print_signature(out, &webhook->secrets[i], content);
    free(content);
    return out != NULL && fclose(out) == 0 && ok;
}

static bool try_once(struct cli_webhook *webhook, const char *id, const char *body)
{
    char headers[1024];
    tl_bytes reply = {0};
    webhook->client.status = 0;
    webhook->client.deadline_ms = tl_system_ms() + ANSWER_WITHIN_MS;
    bool ok = write_headers(webhook, id, body, headers, sizeof headers) &&
              tl_client_call(&webhook->client, &(struct tl_call){"POST", webhook->rest, headers, body, strlen(body)},
                             &reply, &(struct tl_error){0});
    TL_RELEASE(reply);
    return ok;
}

bool cli_webhook_deliver(struct cli_webhook *webhook, const char *id, const char *type, json_t *data,
                         struct tl_error *error)
{
    json_t *event = json_pack("{ss so sO}", "type", type, "timestamp", tl_json_utc((struct tl_utc){tl_calendar_us()}),
                              "data", data);
    char *body = json_dumps(event, JSON_COMPACT);
    json_decref(event);
    if (body == NULL)
        return tl_no_memory(error);

    for (int failures = 1; !try_once(webhook, id, body) && webhook->client.status != HTTP_GONE; failures++) {
        if (webhook->client.status != 0)
            cli_note("the receiver answered HTTP %ld; trying again", webhook->client.status);
        else
            cli_note("no answer from the receiver; trying again");
        cli_back_off(&webhook->client, failures);
    }
    free(body);
    return webhook->client.status != HTTP_GONE ||
           tl_fail(error, TL_CONFLICT, "the receiver answered 410, and so wants no more; check the URL of --post");
}
