#include "ops/project/listed_ops.h"

#include "base/files.h"
#include "ops/project/outline.h"
#include "ops/source/skim.h"
#include "ops/tensorflow/conventions.h"
#include "ops/tensorflow/flags.h"
#include "ops/tensorflow/framework.h"
#include "ops/tensorflow/registration.h"

// NULL for a file that cannot be read.
static Outline *read_outline(const TensorFlow *tensorflow, Snapshot *snapshot,
                             const SourceSpec *source, const Strings *implied) {
  g_autoptr(Strings) defines = strings_new();
  tensorflow_add_version_macros(tensorflow, defines);
  registration_add_type_lists(defines);
  strings_add_all(defines, source->defines);
  SkimOptions options = {.includes = source->includes,
                         .implied = implied,
                         .defines = defines,
                         .framework = tensorflow_framework(NULL, NULL, TRUE),
                         .cuda = source->cuda,
                         .cxx = source->cxx,
                         .forced = source->forced,
                         .unexpanded = OP_MACROS " " KERNEL_MACROS};
  g_autoptr(Skim) skim = skim_scan(snapshot, source->path, &options, NULL);
  if (skim) return outline_read(skim->tokens);
  // The library's build will name the fault, if its op is wanted.
  const SourceFile *file = snapshot_read(snapshot, source->path, NULL, NULL);
  return file ? outline_read(file->tokens) : NULL;
}

void listed_ops_read(const TensorFlow *tensorflow, ProjectLibrary *library) {
  const LibrarySpec *spec = library->spec;
  g_autofree char *root = spec_root(spec);
  g_autoptr(Snapshot) snapshot = snapshot_new(root);
  g_autoptr(Strings) generated = map_keys(spec->generated);
  EACH (const char, path, generated)
    snapshot_generate(snapshot, path, map_get(spec->generated, path));
  g_autoptr(Strings) implied = spec_implied_includes(spec);
  EACH (const SourceSpec, source, spec->sources) {
    if (words_end(PROTO_SUFFIX, source->path)) continue;
    g_autoptr(Outline) outline = read_outline(tensorflow, snapshot, source, implied);
    EACH (const char, op, outline ? outline->ops : NULL)
      map_put(library->op_sources, op, source->path);
  }
}
