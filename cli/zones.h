/* The system's own time zones, for the program. */
#pragma once

/* Call it before any thread is started. */
void cli_use_system_zones(void);
