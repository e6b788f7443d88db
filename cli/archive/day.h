/* Brings one day of an archive up to date. Files that have not changed are linked, not copied. */
#pragma once

#include "cli/archive/run.h"

/* Decides what becomes of the day's rows. Call it for every day before any is made. */
bool cli_settle_day(struct archive *archive, const char *day, struct tl_error *error);
/* Makes a day's folder afresh and swaps it in, if it differs from what it should be. */
bool cli_archive_day(struct archive *archive, const char *day, struct tl_error *error);

/* Empties and removes a day's folder that was swapped out, and moves what the user had in it to the day's new one. */
bool cli_archive_clear_swapped(const struct archive *archive, const char *day, struct tl_error *error);
