/* Keeps a server's facts within bounds, however long it runs. */
#pragma once

#include "formats/servers/facts.h"

/* Drops all but about the latest `keep`, and counts the matches that go with them. What is left is judged as before,
 * but no backup can take up a match that has gone. False if memory runs out. */
bool tl_forget_oldest(struct tl_facts *facts, size_t keep);
