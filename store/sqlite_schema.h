#pragma once

#include "store/database.h"

extern const char *const TL_SQLITE_MIGRATIONS[];
extern const size_t TL_SQLITE_VERSION;
extern const char TL_SQLITE_SUM_DAYS[], TL_SQLITE_NOTE_CHANGE[];
