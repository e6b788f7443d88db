/* libcurl is loaded when it is first needed, and is not linked. So a game that only records does not carry it and its
 * thirty libraries, and can be linked statically, which Debian's libcurl cannot.
 */
#pragma once

#include <curl/curl.h>

#include "tickline/timeline.h"

/* clang-format off */
#define TL_EACH_CURL_FUNCTION(X) \
    X(global_init) X(url) X(url_set) X(url_cleanup) X(slist_append) X(slist_free_all) X(easy_init) \
    X(easy_setopt) X(easy_perform) X(easy_getinfo) X(easy_cleanup) X(easy_strerror)
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a field's name. */
#define TL_CURL_FIELD(name) __typeof__(curl_##name) *name;

/* Its functions, without "curl_", once tl_load_curl has succeeded. */
extern struct tl_curl {
    TL_EACH_CURL_FUNCTION(TL_CURL_FIELD)
} tl_curl;

bool tl_load_curl(struct tl_error *error);
