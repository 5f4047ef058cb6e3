// Applies the token bridges of bridge_table.h to a unit.
#pragma once

#include "ops/source/unit.h"

// `features` are the names, from kFeatures, that the caller's TensorFlow has.
void bridges_apply(Unit *unit, const Strings *features);
