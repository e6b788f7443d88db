#include "http/request/headers.h"

#include "formats/text/cells.h"
#include "formats/text/fields.h"
#include "formats/text/media_types.h"

const char *tl_header(const struct tl_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool tl_header_is(const struct tl_request *request, const char *name, const char *word)
{
    const char *value = tl_header(request, name);
    return value != NULL && tl_same_name(tl_trim((struct tl_slice){value, strcspn(value, ";")}), word, true);
}

/* What a list says of one choice. Its most specific item counts. */
struct liking {
    const char *choice;
    enum { UNNAMED, BY_ANY, BY_FAMILY, BY_NAME } named;
    double quality;
};

static double quality_of(struct tl_slice item)
{
    for (const char *at = item.at; (at = memchr(at, ';', item.length - (size_t)(at - item.at))) != NULL;) {
        at += 1 + strspn(at + 1, " \t");
        if (strncasecmp(at, "q=", 2) == 0)
            return strtod(at + 2, NULL);
    }
    return 1;
}

static void take_item(struct liking *liking, struct tl_slice item)
{
    struct tl_slice name = tl_trim((struct tl_slice){item.at, strcspn(item.at, ",;")});
    size_t family = strcspn(liking->choice, "/") + 1;
    bool is_family =
        name.length == family + 1 && name.at[family] == '*' && strncasecmp(name.at, liking->choice, family) == 0;
    unsigned named = tl_same_name(name, liking->choice, true)             ? BY_NAME
                     : is_family                                          ? BY_FAMILY
                     : tl_slice_is(name, "*/*") || tl_slice_is(name, "*") ? BY_ANY
                                                                          : UNNAMED;
    if (named > liking->named)
        *liking = (struct liking){liking->choice, named, quality_of(item)};
}

struct negotiation {
    const char *header;
    struct liking other, usual;
};

/* A list may come on several lines. */
static enum MHD_Result take_line(void *context, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    struct negotiation *negotiation = context;
    for (const char *at = strcasecmp(name, negotiation->header) == 0 ? value : ""; *at != '\0'; at += *at == ',') {
        struct tl_slice item = {at, strcspn(at, ",")};
        take_item(&negotiation->other, item);
        take_item(&negotiation->usual, item);
        at += item.length;
    }
    return MHD_YES;
}

bool tl_prefers(const struct tl_request *request, const char *header, const char *other, const char *usual)
{
    struct negotiation found = {header, {.choice = other}, {.choice = usual}};
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, take_line, &found);
    return found.other.quality > found.usual.quality ||
           (found.other.named == BY_NAME && found.other.quality > 0 && found.other.quality == found.usual.quality);
}

bool tl_wants_csv(const struct tl_request *request)
{
    return tl_prefers(request, MHD_HTTP_HEADER_ACCEPT, TL_CSV_TYPE, TL_JSON_TYPE);
}
