#include "client/client.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/id.h"
#include "client/transport.h"

bool tl_check_token(const char *token, struct tl_error *error)
{
    for (const char *at = token; *at != '\0'; at++) {
        if (*at < ' ' || *at > '~')
            return tl_fail(error, TL_BAD_REQUEST, "a token holds a line end or another odd character; copy it again");
    }
    return true;
}

bool tl_client_open(struct tl_client *client, const char *url, struct tl_credentials credentials,
                    struct tl_error *error)
{
    *client = (struct tl_client){0};
    bool is_http = strncmp(url, "http://", 7) == 0 || strncmp(url, "https://", 8) == 0;
    if (!is_http || strpbrk(url, "?# ") != NULL)
        return tl_fail_as_bad_url(error);
    credentials.token = credentials.token != NULL && *credentials.token != '\0' ? credentials.token : NULL;
    if (credentials.token != NULL && !tl_check_token(credentials.token, error))
        return false;
    client->base = strdup(url);
    if (client->base == NULL)
        return tl_no_memory(error);
    size_t length = strlen(url);
    client->base[length - (url[length - 1] == '/')] = '\0';
    return tl_transport_open(client, credentials, error);
}

static const char ROUTE[] = "/v1/matches/";

bool tl_is_match_url(const char *url)
{
    return strstr(url, ROUTE) != NULL;
}

const char *tl_client_leave_match(struct tl_client *client)
{
    char *route = strstr(client->base, ROUTE);
    *route = '\0';
    return route + sizeof ROUTE - 1;
}

bool tl_check_match_url(const struct tl_client *client, struct tl_error *error)
{
    const char *route = strstr(client->base, ROUTE);
    if (route == NULL || strchr(route + sizeof ROUTE - 1, '/') != NULL)
        return tl_fail(error, TL_BAD_REQUEST,
                       "the URL names no match; write it like http://127.0.0.1:8420/v1/matches/ID");
    char *id = strdup(route + sizeof ROUTE - 1);
    if (id == NULL)
        return tl_no_memory(error);
    /* A broken escape leaves its percent sign, which no id has. */
    const char *checked = tl_percent_decode(tl_slice_of(id), false, id) ? id : route + sizeof ROUTE - 1;
    bool ok = tl_check_id(tl_slice_of(checked), "match id", error);
    free(id);
    return ok;
}

void tl_client_close(struct tl_client *client)
{
    tl_transport_close(client);
    free(client->base);
    *client = (struct tl_client){0};
}

static json_t *parse(tl_bytes reply)
{
    return reply.count > 0 ? json_loadb((const char *)reply.items, reply.count, 0, NULL) : NULL;
}

static enum tl_code code_named(const char *name)
{
    for (int code = TL_OK + 1; strcmp(tl_code_name((enum tl_code)code), "unknown") != 0; code++) {
        if (strcmp(tl_code_name((enum tl_code)code), name) == 0)
            return (enum tl_code)code;
    }
    return TL_UNAVAILABLE;
}

bool tl_fail_as_foreign(long status, struct tl_error *error)
{
    return tl_fail(error, TL_UNAVAILABLE, "the answer was HTTP %ld, and not Tickline's; check the URL and any proxy",
                   status);
}

bool tl_read_problem(const json_t *problem, struct tl_error *error)
{
    const char *name = json_string_value(json_object_get(problem, "code"));
    const char *detail = json_string_value(json_object_get(problem, "detail"));
    if (name != NULL && detail != NULL)
        tl_error_set(error, code_named(name), "%s", detail);
    return name != NULL && detail != NULL;
}

/* Only the service itself can say that a request will never do. Whatever else answers, such as a proxy that is being
 * set up, may be gone at the next try. */
static bool refused(struct tl_client *client, tl_bytes reply, struct tl_error *error)
{
    long status = client->status;
    json_t *problem = parse(reply);
    bool is_problem =
        json_integer_value(json_object_get(problem, "status")) == status && tl_read_problem(problem, error);
    client->sent_problem = is_problem;
    client->has_reached |= is_problem || status >= 500;
    json_decref(problem);
    return !is_problem && tl_fail_as_foreign(status, error);
}

bool tl_client_call(struct tl_client *client, const struct tl_call *call, tl_bytes *reply, struct tl_error *error)
{
    size_t size = strlen(client->base) + strlen(call->path) + 1;
    char *url = malloc(size);
    tl_note_reply(client, 0, 0);
    client->sent_problem = false;
    if (url == NULL)
        return tl_no_memory(error);
    snprintf(url, size, "%s%s", client->base, call->path);
    bool is_answered = tl_transport_exchange(client, url, call, reply, error);
    free(url);
    return is_answered && (client->status / 100 == 2 || refused(client, *reply, error));
}

bool tl_client_json(struct tl_client *client, const struct tl_call *call, json_t **reply, struct tl_error *error)
{
    tl_bytes bytes = {0};
    bool ok = tl_client_call(client, call, &bytes, error);
    *reply = parse(bytes);
    TL_RELEASE(bytes);
    client->has_reached |= ok && json_is_object(*reply);
    return ok && (json_is_object(*reply) || tl_fail_as_foreign(client->status, error));
}
