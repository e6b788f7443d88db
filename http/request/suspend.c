#include "http/request/suspend.h"

#include "system/clocks.h"

/* The count is raised before `stopping` is read, so tl_server_free either waits for this request or prevents it. The
 * time that the service takes is not counted against the client.
 */
bool tl_suspend(struct tl_request *request)
{
    request->server->suspended++;
    if (request->server->stopping) {
        request->server->suspended--;
        return tl_refuse_as_stopping(&request->job.error);
    }
    request->patience_us = request->watched->deadline_us - tl_monotonic_us();
    request->watched->deadline_us = 0;
    MHD_suspend_connection(request->connection);
    return true;
}

void tl_resume(struct tl_request *request, bool ok)
{
    struct tl_server *server = request->server;
    request->refused = !ok;
    request->watched->deadline_us = tl_monotonic_us() + request->patience_us;
    tl_loop_resume(request->loop, request->connection);
    server->suspended--;
}
