/* What a match, or something that belongs to one, may be called. */
#pragma once

#include "base/time_text.h"

enum { TL_MAX_ID = 128 };

/* `what` names it in the error, such as "match id". */
bool tl_check_id(struct tl_slice id, const char *what, struct tl_error *error);
