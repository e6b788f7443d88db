/* A recorder's calls. Each takes its handle first, and none of them waits. */
#pragma once

#include "bindings/node/values.h"

void tl_node_add_recorder_calls(struct tl_node_object module);
