// Callbacks for hs_warnings that print the messages.
#pragma once

#include "feed/watch.h"

// Prints each warning on stderr. The context is a log to add it to, or null.
void hs_print_warning(void *context, const char *message);

// Prints the message on stderr as it is.
void hs_print_notice(void *context, const char *message);
