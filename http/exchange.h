/* The callbacks through which libmicrohttpd drives connections and requests. The context is the loop, except that
 * tl_on_completed takes the server.
 */
#pragma once

#include "http/request.h"

void tl_on_connection(void *context, struct MHD_Connection *connection, void **state,
                      enum MHD_ConnectionNotificationCode change);
void *tl_on_target(void *context, const char *target, struct MHD_Connection *connection);
/* Escapes are left to target.c. From version 1.0 on, libmicrohttpd would answer a bad one with a page of its own. */
size_t tl_keep_escapes(void *context, struct MHD_Connection *connection, char *text);
enum MHD_Result tl_on_request(void *context, struct MHD_Connection *connection, const char *path, const char *method,
                              const char *version, const char *bytes, size_t *length, void **state);
void tl_on_completed(void *context, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode how);
