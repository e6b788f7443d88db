/* Readies the library as the WebAssembly module starts. */
#include <jansson.h>

#include "bindings/bridge/bridge.h"
#include "formats/text/json.h"

__attribute__((import_module("tickline"), import_name("ask_zone"))) tl_ask_zone tl_ask_host_for_zone;

/* These stand in for jansson's own, which would open a file for a seed.  */
volatile uint32_t hashtable_seed = 1;

void json_object_seed(size_t seed)
{
    (void)seed;
}

__attribute__((constructor)) static void start(void)
{
    tl_json_init(); /* The module has a jansson of its own. */
    tl_bridge_init(tl_ask_host_for_zone);
}
