#include "formats/answers/quick_query.h"

enum { LONGEST_TEXT = 128, LONGEST_NAME = 15, MOST_DIGITS = 18 };

struct scanner {
    const char *at, *end;
};

static bool accept(struct scanner *text, char mark)
{
    while (text->at < text->end && *text->at == ' ')
        text->at++;
    bool found = text->at < text->end && *text->at == mark;
    text->at += found;
    return found;
}

static bool accept_name(struct scanner *text, struct tl_slice *name)
{
    if (!accept(text, '"'))
        return false;
    for (name->at = text->at; text->at < text->end && ((*text->at >= 'a' && *text->at <= 'z') || *text->at == '_');)
        text->at++;
    name->length = (size_t)(text->at - name->at);
    return name->length <= LONGEST_NAME && text->at < text->end && *text->at++ == '"' && accept(text, ':');
}

static bool accept_number(struct scanner *text, struct tl_slice *number)
{
    bool is_negative = accept(text, '-');
    const char *digits = text->at;
    while (text->at < text->end && *text->at >= '0' && *text->at <= '9')
        text->at++;
    size_t count = (size_t)(text->at - digits);
    *number = (struct tl_slice){digits - is_negative, count + is_negative};
    return count > 0 && count <= MOST_DIGITS && (*digits != '0' || number->length == 1);
}

bool tl_scan_quick_query(struct tl_slice text, struct tl_quick_query *query)
{
    struct scanner rest = {text.at, text.at + (text.length < LONGEST_TEXT ? text.length : LONGEST_TEXT)};
    const struct tl_slice *names = query->names;
    for (query->count = 0; query->count < TL_MOST_QUICK_ARGUMENTS && accept(&rest, query->count == 0 ? '{' : ',');
         query->count++) {
        if (!accept_name(&rest, &query->names[query->count]) || !accept_number(&rest, &query->values[query->count]))
            return false;
    }
    bool repeats = query->count == 2 && tl_slices_equal(names[0], names[1]);
    bool ok = query->count > 0 && !repeats && accept(&rest, '}');
    query->length = (size_t)(rest.at - text.at);
    return ok;
}

bool tl_question_add_quick(struct tl_question *question, const struct tl_quick_query *query, struct tl_error *error)
{
    for (size_t i = 0; i < query->count; i++) {
        char name[LONGEST_NAME + 1] = "";
        memcpy(name, query->names[i].at, query->names[i].length);
        if (!tl_question_add(question, name, query->values[i], error))
            return false;
    }
    return true;
}
