// The chooser of `heatsim view`: an empty plate and the examples, which run from the program's own copies.
#pragma once

#include "cli/examples.h"
#include "feed/play.h"

enum { HS_MOST_ENTRIES = HS_MOST_EXAMPLES + 1 };

// Returns the number of entries.
int hs_chooser_list(hs_chooser_entry entries[HS_MOST_ENTRIES]);
// Plays each entry that the user opens, until the window closes. The loader's request needs no config.
void hs_chooser_feed(hs_loader loader, hs_link *link);
