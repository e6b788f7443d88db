/* Keeps damage to the file with the matches whose rows it hit. repair.c tells how. */
#pragma once

#include "store/matches/state.h"

/* For the one thread that writes, once a connection has met damage. */
bool tl_repair(struct tl_store *store, struct tl_error *error);
/* Readies a store that has just been opened: replays its journal, and carries out any repair that it needs. */
bool tl_recover(struct tl_store *store, struct tl_error *error);
