#include "http/request.h"
#include "timeline/text/cells.h"
#include "timeline/text/fields.h"

const char *tl_header(const struct tl_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool tl_header_is(const struct tl_request *request, const char *name, const char *word)
{
    const char *value = tl_header(request, name);
    return value != NULL && tl_same_name(tl_trim((struct tl_slice){value, strcspn(value, ";")}), word, true);
}

static bool is_declined(struct tl_slice item)
{
    const char *quality = memmem(item.at, item.length, "q=", 2);
    return quality != NULL && strtod(quality + 2, NULL) == 0;
}

bool tl_header_lists(const struct tl_request *request, const char *name, const char *word)
{
    for (const char *at = tl_header(request, name); at != NULL && *at != '\0'; at += *at == ',') {
        struct tl_slice item = {at, strcspn(at, ",")};
        if (tl_same_name(tl_trim((struct tl_slice){at, strcspn(at, ",;")}), word, true))
            return !is_declined(item);
        at += item.length;
    }
    return false;
}
