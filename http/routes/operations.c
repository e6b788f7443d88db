/* What operators watch: /healthz, and /metrics in Prometheus's text format. */
#include <stdio.h>

#include "base/error.h"
#include "http/live/hub.h"
#include "http/live/waiting.h"
#include "http/request/metrics.h"
#include "http/request/reply.h"
#include "http/routes/handlers.h"
#include "store/store.h"

bool tl_get_metrics(struct tl_request *request, struct tl_error *error)
{
    struct tl_server *server = request->server;
    struct tl_store_figures store = tl_store_figures(server->store);
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (out == NULL)
        return tl_no_memory(error);
    tl_print_request_metrics(out, server);
    tl_print_metric(out, "connections", "Open connections.", server->watchdog.connections);
    tl_print_metric(out, "live_streams", "Open event streams.", tl_hub_streams(server->hub));
    tl_print_metric(out, "waiting_reads", "Requests that wait on the change feed.", tl_hub_waiting(server->hub)->count);
    tl_print_metric(out, "body_bytes", "Request bodies held in memory.", server->body_bytes);
    tl_print_metric(out, "waiting_changes", "Changes that wait for a commit, or for their reply to be sent.",
                    server->changes);
    tl_print_metric(out, "waiting_batches", "Batches and other changes of one match that are not yet stored.",
                    tl_store_waiting_jobs(server->store));
    tl_print_metric(out, "commits_total", "Transactions committed.", store.commits);
    tl_print_metric(out, "failed_commits_total", "Transactions that failed.", store.failed_commits);
    tl_print_metric(out, "repairs_total", "Repairs after damage to the store's file.", store.repairs);
    tl_print_metric(out, "cache_bytes", "Matches and chunks held in memory.", store.cached_bytes);
    tl_print_metric(out, "dropped_log_lines_total", "Access log lines that found no room.", server->log.dropped);
    bool ok = fclose(out) == 0
                  ? tl_reply_bytes(request, "text/plain; version=0.0.4; charset=utf-8", text, length, error)
                  : tl_no_memory(error);
    free(text);
    return ok;
}

bool tl_get_health(struct tl_request *request, struct tl_error *error)
{
    return tl_store_check(request->server->store, error) &&
           tl_reply_json(request, json_pack("{ss}", "status", "ok"), error);
}
