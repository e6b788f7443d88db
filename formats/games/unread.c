/* Formats that people will try, and that are not read. Naming them spares a puzzling error about CSV. */
#include "base/error.h"
#include "formats/games/game.h"

#define USE_LOG "give the game server's log of that match"
#define EXPORT "export its times as CSV with a parser of that game"
#define UNPACK "unpack it, or use gzip"

static const struct known {
    const char *magic, *name, *remedy;
} KNOWN[] = {
    {"HL2DEMO", "a Source demo (.dem)", USE_LOG},
    {"PBDEMS2", "a Source 2 demo (.dem)", USE_LOG},
    {"HLDEMO", "a GoldSrc demo (.dem)", EXPORT},
    {"TWDEMO", "a Teeworlds demo", EXPORT},
    {"RIOT\x02", "a League of Legends replay (.rofl)", EXPORT},
    {"MPQ\x1B", "a Blizzard replay", EXPORT},
    {"Warcraft III recorded game", "a Warcraft III replay (.w3g)", EXPORT},
    {"PK\x03\x04", "a zip archive or a spreadsheet", "unpack it, or save it as CSV"},
    {"PAR1\x15", "a Parquet file", "export it as CSV"},
    {"BZh91AY", "compressed with bzip2", UNPACK},
    {"\x28\xB5\x2F\xFD", "compressed with zstd", UNPACK},
    {"\xFD\x37zXZ", "compressed with xz", UNPACK},
    {"7z\xBC\xAF", "a 7-Zip archive", UNPACK},
};

static const struct known *known_by(struct tl_slice start)
{
    for (const struct known *known = KNOWN; known < KNOWN + TL_COUNT(KNOWN); known++) {
        if (tl_accept(&start, known->magic))
            return known;
    }
    return NULL;
}

static bool begins(struct tl_slice start)
{
    return known_by(start) != NULL;
}

static bool refuse(struct tl_reading *reading, struct tl_input *input, struct tl_error *error)
{
    (void)reading;
    const struct known *known = known_by(input->window);
    return tl_fail(error, TL_BAD_RECORD, "it is %s, which Tickline does not read; %s",
                   known != NULL ? known->name : "a game's file", known != NULL ? known->remedy : EXPORT);
}

const struct tl_format TL_UNREAD = {.begins = begins, .read = refuse, .is_game = true};
