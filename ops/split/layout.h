// Makes both views compute a fingerprint of each class's layout; see ops/include/opkiln/layout.h.
#pragma once

#include "ops/split/view.h"

// One class's fingerprint, as the host object stores it in LAYOUT_SECTION.
typedef struct {
  guint64 id;  // a digest of the class's qualified name
  guint64 fingerprint;
} LayoutReport;
#define LAYOUT_SECTION ".opkiln.layouts"

// Gives a class the friend function through which templates learn its members' offsets.
void layout_describe(View *view, const Decl *decl);
// Whether the host object has the fingerprint of this class, whatever uses it.
gboolean layout_is_reported(const Decl *decl);
// Whether that fingerprint also has the offset of each field that is no bit-field.
gboolean layout_has_offsets(const Syntax *syntax, const Decl *decl);
// In the host view: stores the fingerprint of a class that is no template.
void layout_report(View *view, const Decl *decl);
// In the device view: asserts that it has the one in `reports`, if it is among them. With
// `required`, it must be.
void layout_check(View *view, const Decl *decl, const GArray *reports, gboolean required);
