#include "ops/compile/compile.h"

#include "ops/compile/inspect.h"
#include "ops/compile/library.h"
#include "ops/compile/lookup.h"
#include "ops/compile/miss.h"

#include "ops/compile/registered.h"
#include "ops/compile/scan.h"
#include "ops/compile/summary.h"

// The variables that choose tools, libraries or a remote store, beyond what a key holds.
#define BUILD_VARIABLES                                                                          \
  "PATH=* HOME=* XDG_CONFIG_HOME=* XDG_DATA_HOME=* CXX=* PROTOC=* CUDA_HOME=* CUDA_PATH=* "      \
  "LD_LIBRARY_PATH=* LD_PRELOAD=* LIBRARY_PATH=* PYTHONPATH=* PYTHONHOME=* PYENV_VERSION=* "     \
  "OPKILN_REMOTE* OPKILN_SIGNING_KEY=* OPKILN_TRUSTED_KEYS=* AWS_* SSL_CERT_* CURL_CA_BUNDLE=* " \
  "http_proxy=* https_proxy=* HTTPS_PROXY=* "                                                    \
  "all_proxy=* ALL_PROXY=* no_proxy=* NO_PROXY=*"

const char *const kOriginNames[] = {"hit", "remote", "miss", NULL};

SCHEMA_DEFINE(BuiltLibrary, FIELD_TEXT(BuiltLibrary, name), FIELD_TEXT(BuiltLibrary, path),
              FIELD_CHOICE(BuiltLibrary, cache, Origin),
              FIELD_CHOICE(BuiltLibrary, device_compiler, DeviceTool),
              FIELD_STRINGS(BuiltLibrary, archs), FIELD_STRINGS(BuiltLibrary, notes),
              FIELD_STRINGS(BuiltLibrary, warnings), FIELD_STRINGS(BuiltLibrary, ops),
              FIELD_FLAG(BuiltLibrary, gpu_only), FIELD_STRINGS(BuiltLibrary, sources),
              FIELD_STRINGS(BuiltLibrary, lasting));

// What equal requests share.
typedef struct {
  Variant *variant;
  Origin origin;
} Obtained;
SCHEMA_DECLARE(Obtained, obtained)
SCHEMA_DEFINE(Obtained, FIELD_OPTIONAL(Obtained, variant, Variant),
              FIELD_CHOICE(Obtained, origin, Origin));

// Takes `variant`. NULL for NULL.
static Obtained *obtained_from(Origin origin, Variant *variant) {
  if (!variant) return NULL;
  Obtained *obtained = obtained_new();
  *obtained = (Obtained){.variant = variant, .origin = origin};
  return obtained;
}

static void fail_not_cached(const Build *build, GError **error) {
  g_autoptr(GError) remote = storage_remote_fault(build->caller->storage);
  g_autoptr(Strings) reasons = miss_explain(build, TRUE);
  g_autofree char *why = strings_join(reasons, "\n  ");
  if (remote && fault_fix(remote)) {
    fault_set(error, FAULT_NOT_CACHED, fault_fix(remote),
              "%s could not be fetched, and --no-build forbids building it: %s\nIn the local "
              "cache:\n  %s",
              build->spec->name, remote->message, why);
    return;
  }
  fault_set(error, FAULT_NOT_CACHED,
            "Build it where there is a compiler, with --arch for this GPU; then share the cache "
            "folder, set OPKILN_REMOTE, or use `opkiln cache export`.",
            "%s is not in the cache, and --no-build forbids building it:\n  %s", build->spec->name,
            why);
}

// A result, and a failure too, counts only if the sources stayed as the key has them.
static Variant *make_from_steady_sources(Build *build, GError **error) {
  g_autofree char *key = g_strdup(build->summary->key);
  if (!scan_sources(build, error)) return NULL;
  if (!g_str_equal(key, build->summary->key)) {
    fallback_restart(error);
    return NULL;
  }
  g_autoptr(GError) failure = NULL;
  g_autoptr(Variant) variant = library_make(build, &failure);
  if (!g_error_matches(failure, FAULT, FAULT_CANCELLED) && !summary_is_current(build)) {
    fallback_restart(error);
    return NULL;
  }
  if (failure) g_propagate_error(error, g_steal_pointer(&failure));
  return g_steal_pointer(&variant);
}

static void *fetch_or_make(void *data, GError **error) {
  Build *build = data;
  Obtained *found = obtained_from(ORIGIN_CACHE, lookup_local(build));
  if (!found) found = obtained_from(ORIGIN_REMOTE, lookup_remote(build));
  if (found) return found;
  if (build->caller->options->no_build) {
    fail_not_cached(build, error);
    return NULL;
  }
  services_library(build->caller->services, build->spec->name, "start");
  g_autoptr(Variant) variant = make_from_steady_sources(build, error);
  if (!variant || !lookup_publish(build, variant, error)) return NULL;
  services_library(build->caller->services, build->spec->name, "done");
  g_autoptr(json_t) stored = schema_write(&kVariant, variant);
  storage_remote_upload(build->caller->storage, build->summary->key, stored);
  return obtained_from(ORIGIN_BUILT, g_steal_pointer(&variant));
}

// Requests share a build where they have the same sources, tools and settings. Whatever else a
// compiler's wrapper reads shows in the compiler's identity.
static char *sharing_key(const Build *build) {
  Options options = *build->caller->options;
  g_autoptr(Strings) settings = strings_new();
  EACH (const char, entry, options.env)
    if (words_have(BUILD_VARIABLES, entry)) strings_add(settings, entry);
  strings_sort(settings);
  options.env = settings;
  options.output = NULL;
  options.quiet = FALSE;
  options.warnings = FALSE;
  g_autoptr(TextMap) terms = terms_new("library", build->summary->key, NULL);
  const Compiler *compiler =
      options.no_build ? NULL : environment_compiler(build->environment, FAMILY_ANY, NULL);
  if (compiler) map_put(terms, "compiler", compiler->identity);
  const Gpus *gpus = build->archs->len ? environment_gpus(build->environment, NULL) : NULL;
  g_autofree char *driver = g_strdup_printf("%d", gpus ? gpus->driver : 0);
  map_put(terms, "driver", driver);
  terms_put_list(terms, "architectures", build->archs);
  terms_put_struct(terms, "request", &kOptions, &options);
  return key_of_terms(terms);
}

static Obtained *obtain(Build *build, GError **error) {
  g_autoptr(Obtained) obtained = obtained_from(ORIGIN_CACHE, lookup_local(build));
  if (obtained) return g_steal_pointer(&obtained);
  g_autofree char *key = sharing_key(build);
  obtained = caller_share(build->caller, key, &kObtained, fetch_or_make, build, error);
  if (!obtained) return NULL;
  // A system header may have been saved while this build, or the one that it joined, was running.
  g_autoptr(Variant) confirmed = lookup_local(build);
  if (confirmed) return g_steal_pointer(&obtained);
  fallback_restart(error);
  return NULL;
}

static void gather_notes(const Build *build, const Obtained *obtained, Strings *notes) {
  const Options *options = build->caller->options;
  const Variant *variant = obtained->variant;
  strings_add_all(notes, build->spec->notes);
  if (variant->archs->len && !build->archs->len && !variant->serves->len)
    strings_printf(
        notes,
        "no GPU was found, so this is portable PTX (%s); --arch sm_90, say, builds for a given GPU",
        (char *)variant->archs->pdata[0]);
  if (!build->gpu && !options->cpu && build->summary->gpu_only)
    strings_add(notes,
                "this TensorFlow is a CPU-only build, and the op has GPU kernels only: it loads "
                "but cannot run");
  else
    registered_note(build, &variant->registered, notes);
  // On a hit a Python program, which asks at every start, is told nothing.
  guint always = options->facts ? 0 : notes->len;
  strings_add_all(notes, variant->notes);
  if (options->verbose)
    EACH (const char, bridge, build->summary->bridges) strings_printf(notes, "bridge: %s", bridge);
  gboolean quiet = !options->verbose && obtained->origin == ORIGIN_CACHE;
  for (guint i = 0; i < (quiet ? always : notes->len); i++)
    services_note(build->caller->services, "%s", (char *)notes->pdata[i]);
}

static BuiltLibrary *attempt(const Caller *caller, Environment *environment,
                             const LibrarySpec *spec, GError **error) {
  g_autoptr(Build) build = build_new(caller, environment, spec, error);
  if (!build) return NULL;
  g_autoptr(Obtained) obtained = obtain(build, error);
  if (!obtained) return NULL;
  g_autoptr(BuiltLibrary) library = built_library_new();
  library->path = storage_blob(caller->storage, obtained->variant->blobs.output);
  if (!library->path) {
    fallback_restart(error);
    return NULL;
  }
  library->name = g_strdup(spec->name);
  library->cache = obtained->origin;
  library->device_compiler = obtained->variant->device_compiler;
  library->gpu_only = build->summary->gpu_only;
  strings_add_all(library->archs, obtained->variant->archs);
  strings_add_all(library->ops, obtained->variant->registered.ops);
  EACH (const SourceSpec, source, spec->sources) strings_add(library->sources, source->path);
  strings_add_all(library->lasting, obtained->variant->registered.lasting);
  if (caller->options->warnings &&
      !inspect_warnings(build, obtained->variant, library->warnings, error))
    return NULL;
  gather_notes(build, obtained, library->notes);
  return g_steal_pointer(&library);
}

BuiltLibrary *compile_attempt(const Caller *caller, Environment *environment,
                              const LibrarySpec *spec, GError **error) {
  g_autoptr(GError) failure = NULL;
  for (int tries = 1;; tries++) {
    BuiltLibrary *library = attempt(caller, environment, spec, &failure);
    if (library || !fallback_start_again(tries, &failure, error)) return library;
  }
}

void compile_note_failure(const Caller *caller, const LibrarySpec *spec, const GError *failure) {
  if (fault_is_in_sources(failure))
    EACH (const char, note, spec->notes) services_note(caller->services, "%s", note);
}

BuiltLibrary *compile_library(const Caller *caller, Environment *environment,
                              const LibrarySpec *spec, GError **error) {
  g_autoptr(GError) failure = NULL;
  BuiltLibrary *library = compile_attempt(caller, environment, spec, &failure);
  if (library) return library;
  compile_note_failure(caller, spec, failure);
  g_propagate_error(error, g_steal_pointer(&failure));
  return NULL;
}

Strings *compile_explain_miss(const Caller *caller, Environment *environment,
                              const LibrarySpec *spec, GError **error) {
  g_autoptr(Build) build = build_new(caller, environment, spec, error);
  if (!build) return NULL;
  g_autoptr(Variant) variant = lookup_local(build);
  return variant ? strings_new() : miss_explain(build, FALSE);
}
