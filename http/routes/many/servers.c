/* Game servers that post their logs, as logaddress_add_http does. A post is one job for the server's facts, and then
 * one for each match that they change, in turn. The reply goes out after the last.
 */
#include "formats/answers/question.h"
#include "formats/servers/lines.h"
#include "formats/text/cells.h"
#include "formats/text/json.h"
#include "http/request/access.h"
#include "http/request/body.h"
#include "http/request/headers.h"
#include "http/request/reply.h"
#include "http/request/suspend.h"
#include "http/request/target.h"
#include "http/routes/handlers.h"
#include "store/servers/posting.h"
#include "store/store.h"
#include "system/clocks.h"

struct post {
    struct tl_job job; /* First, so that a job leads to its post. */
    struct tl_request *request;
    struct tl_server_id id;
    tl_bytes body;
    struct tl_log_options options;
    struct tl_posting posting;
    size_t written;  /* Of the matches that are due. */
    json_t *refused; /* What stood in the way of any of them. */
};

static bool covers_server(const struct tl_request *request, const char *name)
{
    return tl_ids_hold(&request->grant.scope, tl_id_of_servers_match(name, 1).text) &&
           tl_ids_hold(&request->grant.scope, tl_id_of_servers_match(name, TL_MAX_VALUE).text);
}

static json_t *json_id_of(const char *name, int64_t number)
{
    return number > 0 ? json_string(tl_id_of_servers_match(name, number).text) : json_null();
}

static void free_post(struct post *post)
{
    tl_posting_release(&post->posting);
    tl_log_options_release(&post->options);
    TL_RELEASE(post->body);
    json_decref(post->refused);
    free(post);
}

static void finish(struct post *post, bool ok)
{
    struct tl_request *request = post->request;
    request->job.error = post->job.error;
    ok = ok &&
         tl_reply_json(request,
                       json_pack("{so sI sO}", "match", json_id_of(request->id, post->posting.server.status.shown),
                                 "repeated_bytes", (json_int_t)post->posting.skipped_bytes, "refused", post->refused),
                       &request->job.error);
    free_post(post);
    tl_resume(request, ok);
}

static enum tl_action edit_match(struct tl_job *job, struct tl_match *draft)
{
    struct post *post = (struct post *)job;
    return tl_give_verdict(&post->posting, post->posting.due.items[post->written - 1], post->request->server->store,
                           draft, &job->error);
}

/* The game would send the same lines for ever, so only what another try can mend fails the post once its facts are in.
 */
static void go_on(struct tl_job *job)
{
    struct post *post = (struct post *)job;
    if (!job->ok && (post->written == 0 || job->error.code == TL_UNAVAILABLE)) {
        finish(post, false);
        return;
    }
    if (!job->ok)
        json_object_set_new(post->refused, post->id.text, json_string(job->error.detail));
    if (post->written == post->posting.due.count) {
        finish(post, true);
        return;
    }
    post->id = tl_id_of_servers_match(post->request->id, post->posting.due.items[post->written++]);
    post->job = (struct tl_job){post->id.text, .edit = edit_match, .done = go_on};
    if (!tl_store_submit(post->request->server->store, &post->job))
        finish(post, false);
}

static enum tl_action edit_server(struct tl_job *job, struct tl_match *draft)
{
    return tl_take_post(&((struct post *)job)->posting, draft, &job->error);
}

static struct tl_slice header_text(const struct tl_request *request, const char *name)
{
    const char *text = tl_header(request, name);
    return tl_trim(tl_slice_of(text != NULL ? text : ""));
}

static int64_t header_number(const struct tl_request *request, const char *name, int64_t most)
{
    int64_t number;
    return tl_read_integer(header_text(request, name), &number, NULL) && number >= 0 && number <= most ? number : -1;
}

/* A new server's matches are numbered after any that were pushed under its name before. */
static bool welcome(struct post *post, struct tl_error *error)
{
    struct tl_store *store = post->request->server->store;
    int64_t servers = 0;
    struct tl_match *known = tl_store_get(store, post->id.text, error);
    tl_match_release(known);
    if (known != NULL || error->code != TL_NO_SUCH_MATCH)
        return known != NULL;
    if (!tl_count_game_servers(store, &servers, error))
        return false;
    /* Unlike a post that is too large, this one can be taken later. So the game is refused, and keeps its lines. */
    if (servers >= TL_MAX_SERVERS)
        return tl_fail(error, TL_CONFLICT,
                       "the service has 10,000 servers; delete one, or post under a name that it has");
    return tl_last_number_of(store, post->request->id, &post->posting.taken_ids, error);
}

static bool check_name(const struct tl_request *request, struct tl_error *error)
{
    if (!tl_check_id(tl_slice_of(request->id), "server name", error))
        return false;
    if (strlen(request->id) > TL_MAX_SERVER_NAME)
        return tl_fail(error, TL_BAD_REQUEST, "a server's name has at most 64 characters; give a shorter one");
    return covers_server(request, request->id) ||
           tl_fail(error, TL_FORBIDDEN, "this token does not cover the matches of \"%s\"; use one for %s-*",
                   request->id, request->id);
}

static bool unpack(struct post *post, struct tl_error *error)
{
    struct tl_request *request = post->request;
    const char *zone = tl_argument(request, "zone");
    /* It is not quoted, since a missing & would have put the token into it. */
    if (zone == NULL || !tl_set_log_option(&post->options, "zone", zone, error))
        return tl_fail(error, TL_BAD_REQUEST,
                       "the zone is missing or unknown; give that of the server's machine, as in ?zone=Europe/Berlin "
                       "or ?zone=UTC");
    if (!tl_decode_body(request, &post->body, &(bool){false}, error))
        return false;
    post->posting = (struct tl_posting){{post->body.count > 0 ? (const char *)post->body.items : "", post->body.count},
                                        post->options.zone,
                                        header_number(request, "X-LogBytes-BeginOffset", TL_MAX_VALUE),
                                        header_number(request, "X-Tick-End", INT32_MAX),
                                        header_text(request, "X-Timestamp"),
                                        header_text(request, "X-Game-Map"),
                                        tl_calendar_us()};
    return welcome(post, error);
}

bool tl_post_server_log(struct tl_request *request, struct tl_error *error)
{
    if (!check_name(request, error))
        return false;
    struct post *post = calloc(1, sizeof *post);
    if (post == NULL)
        return tl_no_memory(error);
    *post = (struct post){.request = request, .id = tl_id_of_server(request->id), .refused = json_object()};
    if (!unpack(post, error)) {
        free_post(post);
        return false;
    }
    post->job = (struct tl_job){post->id.text, post->body.count, .edit = edit_server, .done = go_on};
    if (!tl_store_submit(request->server->store, &post->job))
        finish(post, false);
    return true;
}

static enum tl_action forget(struct tl_job *job, struct tl_match *draft)
{
    if (draft->revision > 0)
        return TL_DELETE;
    tl_error_set(&job->error, TL_NO_SUCH_MATCH,
                 "no server has posted under this name; /v1/servers lists those that have");
    return TL_REFUSE;
}

static void forgotten(struct tl_job *job)
{
    struct tl_request *request = ((struct post *)job)->request;
    bool ok = job->ok;
    request->job.error = job->error;
    free_post((struct post *)job);
    tl_resume(request, ok);
}

bool tl_delete_server(struct tl_request *request, struct tl_error *error)
{
    if (!check_name(request, error))
        return false;
    struct post *post = calloc(1, sizeof *post);
    if (post == NULL)
        return tl_no_memory(error);
    *post = (struct post){.request = request, .id = tl_id_of_server(request->id)};
    post->job = (struct tl_job){post->id.text, .takes_damaged = true, .edit = forget, .done = forgotten};
    if (!tl_store_submit(request->server->store, &post->job))
        forgotten(&post->job);
    return true;
}

struct listing {
    const struct tl_request *request;
    json_t *servers;
};

static void list_server(void *context, const struct tl_listed_server *server)
{
    const struct listing *listing = context;
    if (covers_server(listing->request, server->name))
        json_array_append_new(listing->servers, json_pack("{ss so ss? so}", "name", server->name, "last_post_utc",
                                                          tl_json_utc((struct tl_utc){server->posted_us}), "map",
                                                          *server->map != '\0' ? server->map : NULL, "match",
                                                          json_id_of(server->name, server->shown)));
}

bool tl_get_servers(struct tl_request *request, struct tl_error *error)
{
    struct listing listing = {request, json_array()};
    bool ok = tl_each_game_server(request->server->store, list_server, &listing, error) &&
              tl_reply_json(request, json_pack("{sO}", "servers", listing.servers), error);
    json_decref(listing.servers);
    return ok;
}
