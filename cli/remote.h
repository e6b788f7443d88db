/* What commands that talk to a service share. */
#pragma once

#include <stdlib.h>

#include "cli/command.h"
#include "recorder/client.h"

#define CLI_REMOTE_HELP \
    "The token is taken from TICKLINE_TOKEN, and certificates to trust from CURL_CA_BUNDLE, if they are set."

static inline struct tl_credentials cli_credentials(void)
{
    return (struct tl_credentials){getenv("TICKLINE_TOKEN"), getenv("CURL_CA_BUNDLE")};
}

struct tl_uploader;

/* Sends a timeline until the service has all of it. `patient` never gives up on a failure that may pass. */
bool cli_upload(struct tl_uploader *uploader, const struct tl_timeline *timeline, bool patient, struct tl_error *error);
