#include "ops/compile/scan.h"

#include "base/files.h"
#include "ops/compile/assembler.h"
#include "ops/compile/installed.h"
#include "ops/compile/link_inputs.h"
#include "ops/compile/summary.h"
#include "ops/source/language.h"
#include "ops/source/model_folder.h"
#include "ops/tensorflow/flags.h"
#include "ops/tensorflow/framework.h"
#include "ops/tensorflow/ops.h"
#include "ops/tensorflow/outside_headers.h"
#include "ops/tensorflow/symbols.h"
#include "ops/tensorflow/type_lists.h"

#define SYSTEM_INCLUDES \
  "/usr/include /usr/local/include /usr/include/x86_64-linux-gnu /usr/include/aarch64-linux-gnu"
// The link step finds these in the caller's environment by itself.
#define OWN_LIBRARIES                                                                        \
  TENSORFLOW_LIBRARIES                                                                       \
  " cuda cudart* cublas* cufft curand cudnn cusolver cusparse nppc nppi* npps nvjpeg nvrtc " \
  "gomp stdc++"
// A script's own opinion of these would break the library.
#define OWN_DEFINES                              \
  TENSORFLOW_ABI_MACRO "* " TENSORFLOW_GPU_MACRO \
                       "* CUDA_API_PER_THREAD_DEFAULT_STREAM* __CUDACC__* __STRICT_ANSI__*"

void scan_free_unit(void *data) {
  TranslationUnit *unit = data;
  g_clear_pointer(&unit->staging, staging_free);
  g_clear_pointer(&unit->skim, skim_free);
  g_ptr_array_unref(unit->defines);
  g_clear_pointer(&unit->outside, g_ptr_array_unref);
  g_clear_pointer(&unit->data_folders, g_ptr_array_unref);
  installed_free(unit->installed);
  g_free(unit->arrangement);
  g_free(unit);
}

static void add_folders(Strings *folders, const Caller *caller, const char *variable) {
  const char *value = caller_variable(caller, variable);
  g_auto(GStrv) entries = g_strsplit(value ? value : "", ":", -1);
  for (char **entry = entries; *entry; entry++)
    g_ptr_array_add(folders, path_absolute(caller->cwd, *entry));
}

static Strings *named_includes(const Build *build, const SourceSpec *source) {
  Strings *named = strings_copy(source->includes);
  add_folders(named, build->caller, "CPATH");
  add_folders(named, build->caller, "CPLUS_INCLUDE_PATH");
  if (words_end(".c", source->path)) add_folders(named, build->caller, "C_INCLUDE_PATH");
  return named;
}

Strings *scan_own_includes(const Build *build, const SourceSpec *source) {
  g_autoptr(Strings) named = named_includes(build, source);
  Strings *own = strings_new();
  EACH (const char, folder, named) {
    if (!words_have(SYSTEM_INCLUDES, folder) && !files_exist(folder, "cuda_runtime_api.h") &&
        !path_within(build->tensorflow->folder, folder))
      strings_add_once(own, folder);
  }
  return own;
}

static Strings *unit_defines(const Build *build, const SourceSpec *source) {
  Strings *defines = strings_new();
  tensorflow_add_version_macros(build->tensorflow, defines);
  EACH (const char, define, source->defines)
    if (!words_have(OWN_DEFINES, define)) strings_add(defines, define);
  return defines;
}

static gboolean check_defines(const Strings *defines, GError **error) {
  EACH (const char, define, defines) {
    size_t name = strspn(define, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    if (name && !g_ascii_isdigit(*define) && strchr("=(", define[name]) &&
        !strpbrk(define, "\r\n") && !g_str_has_suffix(define, "\\"))
      continue;
    g_autofree char *shown = g_strescape(define, NULL);
    return fault_set(error, FAULT_USAGE, "Write it as -D NAME or -D NAME=value, on one line.",
                     "\"%s\" is not a macro definition", shown);
  }
  return TRUE;
}

// Which file each #include leads to: the same files could be reached in another arrangement.
static char *arrangement_digest(const Build *build, const TranslationUnit *unit) {
  g_autoptr(GString) top = g_string_new(unit->skim->c ? "c" : "c++");
  if (unit->skim->cuda) g_string_assign(top, "cuda");
  g_autoptr(Strings) folders =
      staging_has_questions(unit->staging) ? scan_own_includes(build, unit->source) : NULL;
  EACH (const char, folder, folders) {
    g_autofree char *relative = path_relative(build->snapshot->root, folder);
    g_string_append_printf(top, "\n%s", relative);
  }
  g_autoptr(GPtrArray) files = staging_render(unit->staging, STAGE_PLAIN, "", top->str);
  return staging_digest(files);
}

static TranslationUnit *scan_unit(const Build *build, const SourceSpec *source,
                                  const Strings *implied, GError **error) {
  TranslationUnit *unit = g_new0(TranslationUnit, 1);
  EACH (const TranslationUnit, other, build->units)
    unit->repeat += g_str_equal(other->source->path, source->path);
  g_ptr_array_add(build->units, unit);
  unit->source = source;
  unit->defines = unit_defines(build, source);
  unit->installed = installed_new();
  if (!check_defines(unit->defines, error)) return NULL;
  EACH (const char, define, unit->defines) strings_add_once(build->snapshot->defines, define);
  g_autoptr(Strings) includes = scan_own_includes(build, source);
  const TensorFlow *tensorflow = build->tensorflow;
  g_autoptr(Strings) features = strings_copy(tensorflow->features);
  if (build->old_types) strings_add(features, TYPE_LISTS_OLD);
  SkimOptions options = {
      .includes = includes,
      .implied = implied,
      .defines = unit->defines,
      .framework = tensorflow_framework(tensorflow->include, features, build->gpu),
      .cuda = source->cuda,
      .cxx = source->cxx,
      .forced = source->forced};
  unit->skim = skim_scan(build->snapshot, source->path, &options, error);
  while (unit->skim && installed_find(build, unit->skim, unit->installed)) {
    EACH (const char, folder, unit->installed->includes) strings_add_once(includes, folder);
    skim_free(unit->skim);
    unit->skim = skim_scan(build->snapshot, source->path, &options, error);
  }
  if (!unit->skim) return NULL;
  if (unit->skim->c) {
    language_drop_bridges(&options.framework);
    g_ptr_array_set_size(unit->skim->bridges, 0);
  }
  g_autoptr(Strings) named = named_includes(build, source);
  unit->outside =
      outside_headers_folders(build->caller, tensorflow, build->snapshot, unit->skim, named, error);
  if (!unit->outside) return NULL;
  unit->staging = staging_new(build->snapshot, unit->skim, &options, error);
  if (!unit->staging) return NULL;
  unit->arrangement = arrangement_digest(build, unit);
  unit->data_folders = assembler_folders(build, unit, includes);
  return unit;
}

static gboolean scan_units(Build *build, GError **error) {
  g_autoptr(Strings) implied = spec_implied_includes(build->spec);
  g_autoptr(GPtrArray) sources = g_ptr_array_new();
  EACH (SourceSpec, source, build->spec->sources) g_ptr_array_add(sources, source);
  EACH (SourceSpec, source, build->unlisted) g_ptr_array_add(sources, source);
  build->protos = protos_read(build->snapshot, build->tensorflow, sources, implied, error);
  if (!build->protos) return FALSE;
  EACH (const char, folder, build->protos->folders) strings_add_once(implied, folder);
  EACH (const SourceSpec, source, build->protos->sources)
    if (!scan_unit(build, source, implied, error)) return FALSE;
  EACH (const SourceSpec, source, sources) {
    if (protos_replace(build->protos, source->path)) continue;
    TranslationUnit *unit = scan_unit(build, source, implied, error);
    if (!unit) return FALSE;
    if (!build->gpu && unit->skim->cuda && !ops_matters_on_cpu(unit->skim))
      g_ptr_array_remove(build->units, unit);
  }
  if (build->units->len) return TRUE;
  return fault_set(error, FAULT_SOURCE,
                   "Add the file that registers the op, or build with a GPU build of TensorFlow "
                   "and without --cpu.",
                   "%s has GPU code only, and this build is for the CPU", build->spec->name);
}

Strings *scan_library_paths(const Strings *folders, const char *name) {
  Strings *paths = strings_new();
  EACH (const char, folder, folders) {
    if (*name == ':') strings_printf(paths, "%s/%s", folder, name + 1);
    strings_printf(paths, "%s/lib%s.so", folder, name);
    strings_printf(paths, "%s/lib%s.a", folder, name);
  }
  return paths;
}

// Returns whether one of `folders` has it.
static gboolean resolve_library(const Build *build, const Strings *folders, const char *name) {
  g_autoptr(Strings) paths = scan_library_paths(folders, name);
  EACH (const char, path, paths) {
    if (!snapshot_has(build->snapshot, path)) continue;
    strings_add(build->link_files, path);
    return TRUE;
  }
  return FALSE;
}

static void resolve_libraries(const Build *build) {
  g_autoptr(Strings) folders = strings_copy(build->spec->library_dirs);
  add_folders(folders, build->caller, "LIBRARY_PATH");
  strings_add_all(build->link_files, build->spec->link_files);
  g_autoptr(Strings) names = strings_copy(build->spec->libraries);
  EACH (const TranslationUnit, unit, build->units) {
    EACH (const char, folder, unit->installed->library_dirs) strings_add_once(folders, folder);
    EACH (const char, name, unit->installed->libraries) strings_add_once(names, name);
  }
  EACH (const char, name, names)
    if (!words_have(OWN_LIBRARIES, name) && !resolve_library(build, folders, name))
      strings_add(build->libraries, name);
  // The link looks for the others of these in the compiler's folders.
  g_autoptr(Strings) implied = installed_implied_libraries(build);
  EACH (const char, name, implied)
    if (!strings_has(names, name)) resolve_library(build, folders, name);
  link_inputs_script_folders(build->link_files, folders, build->script_folders);
}

// Takes `path`, which may be NULL. The file gets the flags of the source that needs it.
static void add_unlisted(const Build *build, const SourceSpec *user, char *path) {
  g_autofree char *proto = path;
  if (!proto || spec_has_source(build->spec, proto)) return;
  EACH (const SourceSpec, known, build->unlisted)
    if (g_str_equal(known->path, proto)) return;
  SourceSpec *source = source_spec_new();
  source->path = g_steal_pointer(&proto);
  strings_add_all(source->includes, user->includes);
  strings_add_all(source->defines, user->defines);
  g_ptr_array_add(build->unlisted, source);
}

// Adds the .proto files whose x.pb.h is absent, or is for another release of Protocol Buffers.
// Returns whether there were any.
static gboolean find_unlisted(const Build *build) {
  guint before = build->unlisted->len;
  Snapshot *snapshot = build->snapshot;
  EACH (const TranslationUnit, unit, build->units) {
    EACH (const char, header, unit->skim->headers)
      add_unlisted(build, unit->source, protos_for_absent(snapshot, build->tensorflow, header));
  }
  const TranslationUnit *last = build->units->pdata[build->units->len - 1];
  EACH (const SourceFile, file, snapshot->files)
    if (file->real && !file->foreign)
      add_unlisted(build, last->source, protos_for_misfit(snapshot, build->tensorflow, file->path));
  return build->unlisted->len > before;
}

// Returns whether the sources must be read again.
static gboolean find_old_types(Build *build) {
  if (build->old_types) return FALSE;
  g_autoptr(Strings) notes = strings_new();
  EACH (const TranslationUnit, unit, build->units) strings_add_all(notes, unit->skim->bridges);
  build->old_types = type_lists_are_old(build->snapshot, notes);
  return build->old_types;
}

static gboolean scan_afresh(Build *build, GError **error) {
  g_ptr_array_set_size(build->units, 0);
  g_clear_pointer(&build->protos, protos_free);
  g_clear_pointer(&build->snapshot, snapshot_free);
  g_autofree char *root = spec_root(build->spec);
  build->snapshot = snapshot_new(root);
  build->snapshot->model = build->caller->options->model;
  g_autoptr(Strings) generated = map_keys(build->spec->generated);
  EACH (const char, path, generated)
    snapshot_generate(build->snapshot, path, map_get(build->spec->generated, path));
  return scan_units(build, error);
}

gboolean scan_sources(Build *build, GError **error) {
  if (build->snapshot) return TRUE;
  do {
    if (!scan_afresh(build, error)) return FALSE;
  } while (find_unlisted(build) || find_old_types(build));
  build->keyed_files = build->snapshot->files->len;
  resolve_libraries(build);
  if (!model_folder_check_all(build->snapshot->model, build->link_files, error)) return FALSE;
  summary_free(build->summary);
  build->summary = summary_of(build);
  return TRUE;
}
