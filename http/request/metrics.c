#include "http/request/metrics.h"

#include <inttypes.h>

static const unsigned STATUSES[] = {200, 204, 304, 400, 401, 403, 404, 405, 409, 412, 413, 415, 500, 503};
static const int64_t BUCKETS_US[] = {100, 1000, 5000, 25000, 100000, 500000, 2500000, 10000000};

/* One for each route, and a last one for requests that fit none. No label comes from a request. */
struct tl_metrics {
    atomic_uint_fast64_t by_status[TL_COUNT(STATUSES)];
    atomic_uint_fast64_t by_time[TL_COUNT(BUCKETS_US) + 1];
    atomic_uint_fast64_t total_us;
};

struct tl_metrics *tl_metrics_new(size_t route_count)
{
    return calloc(route_count + 1, sizeof(struct tl_metrics));
}

void tl_count_request(const struct tl_request *request, int64_t took_us)
{
    const struct tl_server *server = request->server;
    struct tl_metrics *metrics =
        &server->metrics[request->route != NULL ? (size_t)(request->route - server->routes) : server->route_count];
    for (size_t i = 0; i < TL_COUNT(STATUSES); i++) {
        if (STATUSES[i] == request->reply.status)
            metrics->by_status[i]++;
    }
    metrics->by_time[tl_rank(BUCKETS_US, sizeof *BUCKETS_US, 0, 0, TL_COUNT(BUCKETS_US), took_us - 1)]++;
    metrics->total_us += (uint64_t)took_us;
}

static void print_counts(FILE *out, const char *labels, const struct tl_metrics *metrics)
{
    for (size_t i = 0; i < TL_COUNT(STATUSES); i++) {
        uint64_t count = metrics->by_status[i];
        if (count > 0)
            fprintf(out, "tickline_requests_total{%s,status=\"%u\"} %" PRIu64 "\n", labels, STATUSES[i], count);
    }
}

static void print_times(FILE *out, const char *labels, const struct tl_metrics *metrics)
{
    uint64_t count = 0;
    if (metrics->total_us == 0)
        return;
    for (size_t i = 0; i < TL_COUNT(BUCKETS_US); i++) {
        count += metrics->by_time[i];
        fprintf(out, "tickline_request_seconds_bucket{%s,le=\"%g\"} %" PRIu64 "\n", labels, (double)BUCKETS_US[i] / 1e6,
                count);
    }
    count += metrics->by_time[TL_COUNT(BUCKETS_US)];
    fprintf(out, "tickline_request_seconds_bucket{%s,le=\"+Inf\"} %" PRIu64 "\n", labels, count);
    fprintf(out, "tickline_request_seconds_sum{%s} %.6f\n", labels, (double)metrics->total_us / 1e6);
    fprintf(out, "tickline_request_seconds_count{%s} %" PRIu64 "\n", labels, count);
}

static void print_routes(FILE *out, const struct tl_server *server,
                         void (*print)(FILE *out, const char *labels, const struct tl_metrics *metrics))
{
    for (size_t i = 0; i <= server->route_count; i++) {
        char labels[128];
        snprintf(labels, sizeof labels, "method=\"%s\",route=\"%s\"",
                 i < server->route_count ? server->routes[i].method : "other",
                 i < server->route_count ? server->routes[i].path : "other");
        print(out, labels, &server->metrics[i]);
    }
}

static void print_heading(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP tickline_%s %s\n# TYPE tickline_%s %s\n", name, help, name, type);
}

void tl_print_metric(FILE *out, const char *name, const char *help, uint64_t value)
{
    print_heading(out, name, strstr(name, "_total") != NULL ? "counter" : "gauge", help);
    fprintf(out, "tickline_%s %" PRIu64 "\n", name, value);
}

void tl_print_request_metrics(FILE *out, const struct tl_server *server)
{
    print_heading(out, "requests_total", "counter", "Requests answered.");
    print_routes(out, server, print_counts);
    print_heading(out, "request_seconds", "histogram", "Time from a request's first line to the end of its reply.");
    print_routes(out, server, print_times);
}
