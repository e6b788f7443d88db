#include "client/curl.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "base/error.h"

struct tl_curl tl_curl;
static struct tl_error trouble;

/* C has no cast from an object's address to a function's, so the pointer is copied. */
static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static void load(void)
{
    void *library = dlopen("libcurl.so.4", RTLD_NOW);
    bool ok = library != NULL;
#define FIND(name) ok = ok && find(library, "curl_" #name, &tl_curl.name);
    TL_EACH_CURL_FUNCTION(FIND)
    const char *cause = ok ? NULL : dlerror();
    if (!ok || tl_curl.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        tl_error_set(&trouble, TL_UNAVAILABLE, "cannot load libcurl, which talks to a service (%s); install libcurl4",
                     cause != NULL ? cause : "it did not start");
}

bool tl_load_curl(struct tl_error *error)
{
    static pthread_once_t loaded = PTHREAD_ONCE_INIT;
    pthread_once(&loaded, load);
    return trouble.code == TL_OK || tl_fail(error, trouble.code, "%s", trouble.detail);
}
