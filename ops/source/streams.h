// Where a unit's text puts work on the default stream. The fences do not depend on this; it only
// tells the user where they apply.
#pragma once

#include "ops/source/unit.h"

// "file:line" for each launch and call that names no stream, or a null one.
Strings *streams_default_places(const Unit *unit);
