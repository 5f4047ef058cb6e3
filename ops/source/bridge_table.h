// Every difference between TensorFlow and CUDA releases that opkiln bridges.
#pragma once

#include <glib.h>

// An #include whose name starts with `old` gets `now` instead, where TensorFlow lacks the old
// header and has the new one.
typedef struct {
  const char *old, *now, *reason;
  gboolean outside_tensorflow;  // `now` is CUDA's, so the row always applies
} HeaderBridge;

// A header of TensorFlow's that builds read as a copy, with each `old` text replaced by `now`.
typedef struct {
  const char *header, *old, *now, *reason;
} HeaderPatch;

// A feature is present where one of TensorFlow's `headers` holds `text`.
typedef struct {
  const char *name, *headers, *text;
} Feature;

// A rewrite of tokens. In `pattern`, `a|b` is either, `?a` is optional, `$` is any name, `a*` is a
// prefix, `...` skips ahead within the statement, and only what stands between `{{` and `}}` (by
// default all of it) is replaced. In `replacement`, `$` is the last token replaced.
typedef struct {
  const char *when;  // a feature that must be present, or absent after `!`; NULL for always
  const char *pattern, *replacement, *reason;
  const char *needs;   // names of which the file must use one
  const char *unless;  // names of which it must use none
  int flags;
  const char *header;  // what the replacement needs, included after TensorFlow's last header so far
} TokenBridge;

enum {
  BRIDGE_MEMBER = 1,      // `x.name(a)` becomes `replacement(x, a)`
  BRIDGE_UNDECLARED = 2,  // not where the file declares the name itself
  BRIDGE_QUIET = 4,       // not worth a line under -v
};

// Each table ends with a row of zeros.
extern const HeaderBridge kHeaderBridges[];
extern const HeaderPatch kHeaderPatches[];
extern const Feature kFeatures[];
extern const TokenBridge kTokenBridges[];
