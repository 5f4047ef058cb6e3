// Checks that the code in a view cannot tell what was taken out of it.
//
// view_withhold makes a plain use of a name an error. That is not enough where C++ forgives an
// error or looks further: in an operand that is not evaluated, in a template's signature, and among
// overloads. So the name may stand only where it is known that neither happens.
#pragma once

#include "ops/split/view.h"

// `lost` holds the Decls that the view lacks, or has without a body that a type or a constant comes
// from. `objectless`, which may be NULL, holds those of classes that can have no object. Returns a
// token that may mean something else without them, or TOKEN_NONE.
int withheld_find_witness(const View *view, Side side, const GPtrArray *lost,
                          const GPtrArray *objectless);
