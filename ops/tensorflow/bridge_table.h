// Every difference between TensorFlow and CUDA releases that opkiln bridges.
#pragma once

#include <glib.h>

#define CORE "tensorflow/core/"
#define UTIL CORE "util/"

// Reasons that also tell a source's age.
#define NO_STATUS_OK "Status::OK() was removed"
#define NO_PERSISTENT "persistent tensors were removed"
#define NO_CUDA_HELPERS "the cuda_* helper headers became gpu_*"

// An #include whose name starts with `old` gets `now` instead, where TensorFlow lacks the old
// header and has the new one.
typedef struct {
  const char *old, *now;        // starts of header names
  const char *reason;           // for the note under -v
  gboolean outside_tensorflow;  // `now` is CUDA's, so the row always applies
  gboolean whole;               // `now` is a whole name, for every header that starts with `old`
} HeaderBridge;

// A header of TensorFlow's that builds read as a copy, with each `old` text replaced by `now`.
typedef struct {
  const char *header;     // its name in TensorFlow's include folder
  const char *old, *now;  // exact texts
  const char *reason;     // why it cannot be read as it is
} HeaderPatch;

// A feature is present where one of TensorFlow's `headers` holds `text`.
typedef struct {
  const char *name;     // as TokenBridge.when gives it; several rows may share one
  const char *headers;  // separated by spaces
  const char *text;     // exact
} Feature;

typedef struct BridgeSite BridgeSite;

// A rewrite of tokens.
//
// In `pattern`, `a|b` is either, `?a` is optional, `$` is any name, `a*` is a prefix, and `...`
// skips ahead within the statement. `@a` is a name that must be a library's where it stands, and
// not the project's; each pattern has one or two. Only what stands between `{{` and `}}` (by
// default all of it) is replaced.
//
// In `replacement`, `$` is the last token replaced, `%` is all of them, and `@` is the object whose
// member is the pattern's last `@` name.
typedef struct {
  const char *when;         // a feature that must be present, or absent after `!`; NULL for always
  const char *pattern;      // the tokens to find, separated by spaces
  const char *replacement;  // the text to put there
  const char *reason;       // for the note under -v
  const char *title;        // what the note calls it; NULL for the text up to the `}}`
  const char *needs;        // names of which the file must use one
  const char *const *unless;                  // patterns of which it must match none, up to a NULL
  int flags;                                  // BRIDGE_ bits
  gboolean (*holds)(const BridgeSite *site);  // a further condition, or NULL
  const char *other_classes;                  // classes whose member is known not to be meant
  // What the replacement needs, included after each of TensorFlow's headers, or of Thrust's if it
  // is one of those. A `$` is the last token replaced, without any `make_`.
  const char *header;
} TokenBridge;

enum {
  // The replacement is an adapter of opkiln/bridges.h for the object of `x.name` or `x->name`.
  BRIDGE_MEMBER = 1,
  // The replacement changes nothing for other types than the one meant, so it is safe in doubt.
  BRIDGE_TYPED = 2,
  BRIDGE_QUIET = 4,       // not worth a line under -v
  BRIDGE_TENSORFLOW = 8,  // only where TensorFlow's namespace is named or open
  BRIDGE_CUDA = 16,       // only in a CUDA file
  BRIDGE_OVERLOADS = 32,  // the project's global functions and macros of the name are renamed too
  BRIDGE_MACRO = 64,      // a macro's name, which is renamed wherever it stands
  BRIDGE_ALL_OR_NONE = 128,  // off for the file if one use cannot be bridged
  // Only in a file that includes TensorFlow. A row with a feature has that without saying.
  BRIDGE_USES_TENSORFLOW = 256,
};

// Each table ends with a row of zeros.
extern const HeaderBridge kHeaderBridges[];
extern const HeaderPatch kHeaderPatches[];
extern const Feature kFeatures[];
extern const TokenBridge kTokenBridges[];
