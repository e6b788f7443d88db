/* Counts requests by route, status and time, and prints figures in Prometheus's text format. The counts are atomic. */
#pragma once

#include <stdio.h>

#include "http/request/request.h"

struct tl_metrics *tl_metrics_new(size_t route_count);
void tl_count_request(const struct tl_request *request, int64_t took_us);

void tl_print_request_metrics(FILE *out, const struct tl_server *server);
/* A counter if its name ends in _total, and otherwise a gauge. */
void tl_print_metric(FILE *out, const char *name, const char *help, uint64_t value);
