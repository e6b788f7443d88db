/* A recorder without libcurl. No sender is ever made, so only the first and the last of these are ever called. */
#include "recorder/sender.h"

struct tl_sender *tl_sender_new(struct tl_pool *pool, struct tl_error *error)
{
    (void)pool;
    tl_error_set(error, TL_BAD_REQUEST, "this build cannot upload; build with -Dupload=enabled, or leave out `url`");
    return NULL;
}

bool tl_sender_start(struct tl_sender *sender, struct tl_error *error)
{
    (void)sender, (void)error;
    return false;
}

int64_t tl_sender_pump(struct tl_sender *sender)
{
    (void)sender;
    return 0;
}

void tl_sender_hurry(struct tl_sender *sender, int64_t deadline_ms)
{
    (void)sender, (void)deadline_ms;
}

void tl_sender_free(struct tl_sender *sender)
{
    (void)sender;
}
