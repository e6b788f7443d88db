/* What the text of a line means, in Counter-Strike and in Team Fortress 2. */
#pragma once

#include "base/time_text.h"
#include "formats/servers/facts.h"

/* Both are false only if memory runs out. */
/* Adds the facts that the text after a line's stamp tells. */
bool tl_read_phrase(struct tl_facts *facts, struct tl_slice text);
bool tl_note_map(struct tl_facts *facts, struct tl_slice name);
