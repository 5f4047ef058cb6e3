#include "ops/diagnose/owner.h"

#include "base/pattern.h"

#define HEADING_BYTES 600
#define FOLDER(names) "(?:^|/)(?:" names ")/"

typedef struct {
  const char *pattern, *owner;
} Owner;

static const Owner kNames[] = {
    {FOLDER("absl"), "Abseil"},
    {FOLDER("Eigen"), "Eigen"},
    {FOLDER("google/protobuf"), "protobuf"},
    {FOLDER("thrust|cub|libcudacxx|cuda/std"), "CUDA"},
    {NULL},
};

static const Owner kPlaces[] = {
    {FOLDER("tensorflow(?:_core)?/include|external/(?:local_config_tf|org_tensorflow)"),
     "TensorFlow"},
    {"^(?!.*user_ops/).*" FOLDER(
         "tensorflow/(?:core|c|cc|compiler|stream_executor)|tsl|xla") ".*\\.h$",
     "TensorFlow"},
    {"(?i)" FOLDER(
         "cuda[\\d._-]*(?:/v[\\d.]+)?(?:/bin/+\\.\\.)?/*/include|targets/\\w+-linux/include|"
         "nvidia/\\w+/include|crt"),
     "CUDA"},
    {FOLDER("include/c\\+\\+|lib(?:64)?/(?:gcc|clang)|MSVC|VC/include"), "the compiler"},
    {FOLDER("usr/(?:local/)?include|sysroot"), "the system"},
    {FOLDER("(?:site|dist)-packages") ".*/include/", "an installed package"},
    {NULL},
};

static const char *find(const Owner *table, const char *path) {
  for (const Owner *row = table; row->pattern; row++)
    if (pattern_found(row->pattern, path)) return row->owner;
  return NULL;
}

const char *owner_by_name(const char *path) { return find(kNames, path); }

const char *owner_by_place(const char *path) {
  const char *owner = owner_by_name(path);
  return owner ? owner : find(kPlaces, path);
}

gboolean owner_is_generator(const char *path, const char *text) {
  if (pattern_found(
          "(?:\\.pb\\.(?:h|cc)|_generated\\.h|\\.capnp\\.h|\\.stub\\.c|\\.cudafe1\\.\\w+)$", path))
    return TRUE;
  g_autofree char *heading = g_strndup(text, HEADING_BYTES);
  return heading && pattern_found(
                        "(?i)^\\s*(?://|/?\\*)(?:.*@generated|.*generated.*do not (?:edit|modify)|"
                        ".*do not (?:edit|modify).*generated|"
                        "\\W*(?:this file (?:is|was) )?(?:auto-?|automatically )generated\\b)",
                        heading);
}
