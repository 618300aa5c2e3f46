// What each key does. Most buttons act by pressing one.
#pragma once

#include "window/state.h"

void hs_controls_key(hs_controls *controls, int key);
