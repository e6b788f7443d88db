/* Answers about all that is in a file, as a service gives them about a match. Each is NULL after an error. */
#pragma once

#include "formats/answers/seeker.h"

json_t *tl_json_file_summary(const struct tl_timeline *file, struct tl_error *error);
json_t *tl_json_file_versions(const struct tl_timeline *file, struct tl_error *error);
/* Appends a set of the seeker's file, as its route gives it, since JSON values would round the numbers in its data. */
bool tl_write_file_annotations(struct tl_seeker *seeker, const char *set, tl_bytes *out);
