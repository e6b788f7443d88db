/* Guesses at what is wrong with a log whose record was refused. */
#pragma once

#include "formats/adapter/adapter.h"

/* Adds the option that would mend the log, if there is one, to the error and to the adapter. It is always false. */
bool tl_hint_at_option(struct tl_adapter *adapter, const struct tl_timeline *draft, const struct tl_record *record,
                       struct tl_error *error);

/* Refuses a record whose date is whole years from the one before it, and on much the same day. */
bool tl_check_year(const struct tl_timeline *draft, const struct tl_record *record, struct tl_error *error);
