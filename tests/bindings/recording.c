/* The driver for C's pool (recording.py), on Linux and on Windows. With no calls, it opens no recorder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tickline/recorder.h>

enum { WORDS = 5 };

static void split(char *line, char **words)
{
    line[strcspn(line, "\r\n")] = '\0';
    for (int i = 0; i < WORDS; i++) {
        size_t length = strcspn(line, "|");
        bool is_last = line[length] == '\0';
        line[length] = '\0';
        words[i] = length > 0 ? line : NULL;
        line += length + !is_last;
    }
}

static int64_t number(const char *word)
{
    return word != NULL ? strtoll(word, NULL, 10) : 0;
}

static enum tl_code call(struct tl_recorder *room, char **words)
{
    const struct {
        const char *name;
        enum tl_code (*record)(struct tl_recorder *recorder, const char *label);
    } events[] = {{"start", tl_recorder_start},   {"restart", tl_recorder_restart}, {"pause", tl_recorder_pause},
                  {"resume", tl_recorder_resume}, {"period", tl_recorder_period},   {"mark", tl_recorder_mark},
                  {"end", tl_recorder_end},       {"abandon", tl_recorder_abandon}};
    const char *name = words[0] != NULL ? words[0] : "";
    for (size_t i = 0; i < sizeof events / sizeof *events; i++) {
        if (strcmp(name, events[i].name) == 0)
            return events[i].record(room, words[1]);
    }
    if (strcmp(name, "frame") == 0)
        return tl_recorder_frame(room, number(words[1]));
    if (strcmp(name, "tag") == 0)
        return tl_recorder_tag(room, words[1], words[2]);
    if (strcmp(name, "restore") == 0)
        return tl_recorder_restore(room, (struct tl_match_time){number(words[1])}, words[2]);
    if (strcmp(name, "restore_to_frame") == 0)
        return tl_recorder_restore_to_frame(room, number(words[2]), number(words[1]), words[3]);
    if (strcmp(name, "restore_to_period") == 0)
        return tl_recorder_restore_to_period(room, words[1], words[2]);
    if (strcmp(name, "set_tick_rate") == 0 && words[1] != NULL)
        return tl_recorder_set_tick_rate(room, strtod(words[1], NULL));
    if (strcmp(name, "hud") == 0 && words[2] != NULL && words[3] != NULL)
        return tl_recorder_hud(room, (struct tl_hud_time){number(words[1])}, *words[2] == 'd' ? TL_HUD_DOWN : TL_HUD_UP,
                               *words[3] == 'f' ? TL_HUD_BY_FRAMES : TL_HUD_BY_TIME, words[4]);
    return tl_recorder_new_epoch(room);
}

int main(int count, char **arguments)
{
    struct tl_error error = {.detail = "give the service's URL"};
    struct tl_pool_options options = {.url = arguments[count - 1], .token = "secret", .close_wait_ms = 2000};
    struct tl_pool *pool = count == 2 ? tl_pool_open("spool", &options, &error) : NULL;
    struct tl_recorder *room = NULL;
    if (pool == NULL)
        return puts(error.detail) >= 0;
    for (char line[256], *words[WORDS]; fgets(line, sizeof line, stdin) != NULL;) {
        room =
            room != NULL ? room : tl_pool_recorder(pool, "room", &(struct tl_recorder_options){.tick_rate = 60}, NULL);
        split(line, words);
        puts(tl_code_name(call(room, words)));
    }
    puts(tl_pool_close(pool, &error) ? "ok" : tl_code_name(error.code));
}
