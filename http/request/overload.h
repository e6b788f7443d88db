/* What the service does when it is offered more batches than it can store. It refuses those that can wait, before it
 * has spent anything on them, so that the rest are stored at full speed and in bounded memory. A recorder keeps what
 * was refused, and sends it later together with what has come since. The end of a match cannot wait. */
#pragma once

#include "formats/text/input.h"
#include "http/request/request.h"

enum tl_load {
    TL_TAKES_ALL,
    TL_TAKES_ENDS,
    TL_TAKES_NONE,
};

enum tl_load tl_load_of(const struct tl_server *server);
/* Fails with TL_UNAVAILABLE unless a batch with this body is to be taken. */
bool tl_check_load(enum tl_load load, struct tl_slice body, struct tl_error *error);
