// What each view reads in place of a system header, and which of the slower parts of
// ops/include/device a device view needs, judged by its names.
#pragma once

#include "ops/split/libraries.h"

// Adds to `features`, once each, the OPKILN_USE_ macros that the identifier `name` calls for.
// `before` is X where the name follows `X ::`, else the previous token's text, or NULL. It is
// "#define" for the name of a macro that the user defines.
void stand_ins_choose(const char *before, const char *name, Strings *features);
// A macro that these features do not call for, but that a view which fails without it should be
// tried with; else NULL. A view that names Eigen's operators or scalar functions has every right
// to the rest of Eigen, which takes long to read and is seldom used.
const char *stand_ins_reserve(const Strings *features);

// The header that a view includes where the source includes the system header `header`, or NULL for
// none. Neither name has brackets. The result is static, or points into `header`.
const char *stand_ins_for_device(const char *header);
const char *stand_ins_for_host(const char *header);

// Whether `name` is a namespace that is empty in a host view, since only a CUDA compiler can read
// its headers.
gboolean stand_ins_is_device_namespace(const char *name);
// Whether `name`, unqualified, is a type in one of those namespaces.
gboolean stand_ins_is_device_type(const char *name);

// These, as the splitter takes them.
extern const Libraries kStandIns;
