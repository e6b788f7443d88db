#include "formats/servers/forget.h"

#include "formats/servers/verdict.h"

/* A match is kept whole, unless it alone has as many facts as are to be kept. */
static int32_t find_cut(const struct tl_facts *facts, const struct tl_server_verdict *verdict, size_t keep)
{
    int32_t cut = (int32_t)(facts->list.count - keep);
    for (size_t i = 0; i < tl_count_shown(verdict); i++) {
        const struct tl_server_match *match = tl_shown_match(verdict, i);
        bool goes_past = match->outcome == TL_NO_OUTCOME || match->last >= cut;
        if (goes_past && match->first < cut && match->first > cut - (int32_t)keep / 2)
            return match->first;
    }
    return cut;
}

/* The facts that are kept begin with the conditions that the others had left. */
static bool begin_anew(const struct tl_facts *facts, int32_t cut, struct tl_facts *kept)
{
    struct tl_conditions conditions = tl_first_conditions();
    for (int32_t at = 0; at < cut; at++)
        tl_follow_conditions(&conditions, facts->list.items[at]);
    kept->state.latest_us = facts->list.items[cut].us;
    bool ok = tl_add_fact(kept, TL_FACT_BEGAN, 0) && tl_add_fact(kept, TL_FACT_MAP, conditions.map);
    for (int setting = 0; setting < TL_SERVER_SETTINGS; setting++)
        ok = ok && tl_add_fact(kept, TL_FACT_SETTING + setting, conditions.settings[setting]);
    cut += facts->list.items[cut].kind == TL_FACT_BEGAN;
    return ok && TL_APPEND(kept->list, facts->list.items + cut, facts->list.count - (size_t)cut);
}

bool tl_forget_oldest(struct tl_facts *facts, size_t keep)
{
    struct tl_server_verdict verdict;
    struct tl_facts kept = {0};
    bool ok = tl_judge(facts, &verdict);
    int32_t cut = ok ? find_cut(facts, &verdict, keep) : 0;
    ok = ok && begin_anew(facts, cut, &kept);
    for (size_t i = 0; ok && i < verdict.matches.count; i++)
        facts->state.matches_before += verdict.matches.items[i].start < cut;
    if (ok) {
        TL_RELEASE(facts->list);
        facts->list = kept.list;
    } else {
        TL_RELEASE(kept.list);
    }
    tl_server_verdict_release(&verdict);
    return ok;
}
