#include "ops/compile/protos.h"

#include "base/bounds.h"
#include "base/files.h"
#include "base/pattern.h"
#include "ops/key.h"
#include "ops/tensorflow/header_names.h"
#include "ops/tensorflow/protobuf.h"

#define MAX_ANCESTORS 8
#define DIGEST_LENGTH 32

typedef struct {
  Protos *protos;  // the result
  Snapshot *snapshot;
  const TensorFlow *tensorflow;
  const GPtrArray *sources;  // SourceSpec
  const Strings *implied;
} Reader;

// import public "a/" 'b.proto';
Strings *protos_imports(const SourceFile *file) {
  Strings *names = strings_new();
  const Tokens *tokens = file->tokens;
  for (int i = 0; i < (int)tokens->len; i++) {
    if (!tokens_is(tokens, i, "import") || (i && !tokens_in(tokens, i - 1, "; }"))) continue;
    g_autoptr(GString) name = g_string_new(NULL);
    int at = i + 1 + tokens_in(tokens, i + 1, "public weak option");
    for (; tokens_at(tokens, at)->kind == TOKEN_LITERAL; at++) {
      const char *text = tokens_at(tokens, at)->text;
      if (strlen(text) > 2) g_string_append_len(name, text + 1, (gssize)strlen(text) - 2);
    }
    if (name->len) strings_add_once(names, name->str);
  }
  return names;
}

char *protos_output(const char *proto, const char *suffix) {
  size_t length = strlen(proto) - (words_end(PROTO_SUFFIX, proto) ? strlen(PROTO_SUFFIX) : 0);
  return g_strdup_printf("%.*s%s", (int)length, proto, suffix);
}

static gboolean is_installed(const Reader *reader, const char *name) {
  g_autofree char *header = protos_output(name, ".pb.h");
  return tensorflow_claims_header(header) && tensorflow_has_header(reader->tensorflow, header);
}

// A name becomes a path below protoc's folder, and part of an #include.
static gboolean is_plain_name(const char *name) {
  return !pattern_found("(^|/)\\.{0,2}(/|$)|[\\\\\"<>[:cntrl:]]", name);
}

static void proto_free(void *data) {
  Proto *proto = data;
  g_ptr_array_unref(proto->paths);
  g_free(proto->name);
  g_free(proto->root);
  g_free(proto);
}

static Proto *add_proto(const Reader *reader, const char *path, const SourceSpec *origin,
                        GError **error) {
  const SourceFile *file = snapshot_read(reader->snapshot, path, NULL, error);
  if (!file) return NULL;
  GPtrArray *protos = reader->protos->protos;
  EACH (Proto, proto, protos) {
    if (proto->file != file && (!file->real || g_strcmp0(proto->file->real, file->real) != 0))
      continue;
    strings_add_once(proto->paths, path);
    return proto;
  }
  if (protos->len == LIMIT_LIBRARY_FILES) {
    fault_set(error, FAULT_LIMIT, "Split it into several libraries.",
              "a library takes at most %d .proto files, imported ones included",
              LIMIT_LIBRARY_FILES);
    return NULL;
  }
  Proto *proto = g_new(Proto, 1);
  *proto = (Proto){.file = file, .origin = origin, .paths = strings_new()};
  strings_add(proto->paths, path);
  g_ptr_array_add(protos, proto);
  return proto;
}

// The folder in which `path` has the name `name`, or NULL.
static char *root_of(const char *path, const char *name) {
  g_autofree char *end = g_strconcat("/", name, NULL);
  if (!g_str_has_suffix(path, end)) return NULL;
  return g_strndup(path, MAX(1, strlen(path) - strlen(end)));
}

static Proto *find_named(const Protos *protos, const char *name) {
  EACH (Proto, proto, protos->protos)
    if (g_strcmp0(proto->name, name) == 0) return proto;
  return NULL;
}

// Where an import of `name` is looked for, in order.
static Strings *import_roots(const Reader *reader, const Proto *importer, const char *name) {
  Strings *roots = strings_copy(importer->origin->includes);
  char *own = importer->name ? root_of(importer->file->path, importer->name) : NULL;
  if (own) g_ptr_array_add(roots, own);
  for (int level = 0; level < MAX_ANCESTORS; level++) {
    const char *below = level ? roots->pdata[roots->len - 1] : importer->file->path;
    if (level && files_exist(below, ".git")) break;
    g_ptr_array_add(roots, g_path_get_dirname(below));
  }
  EACH (const SourceSpec, source, reader->sources) {
    char *root = root_of(source->path, name);
    if (root) g_ptr_array_add(roots, root);
  }
  strings_add_all(roots, reader->implied);
  return roots;
}

static gboolean name_imported(const Reader *reader, const Proto *importer, Proto *proto,
                              const char *name, GError **error) {
  const char *fix = "Import each file by one name, as its path from a folder that -I names.";
  const Proto *other = find_named(reader->protos, name);
  if (other && other != proto)
    return fault_set(error, FAULT_SOURCE, fix, "%s imports \"%s\", which means both %s and %s",
                     importer->file->name, name, proto->file->name, other->file->name);
  if (proto->name && !other)
    return fault_set(error, FAULT_SOURCE, fix, "%s is imported both as \"%s\" and as \"%s\"",
                     proto->file->name, proto->name, name);
  if (!proto->name) proto->name = g_strdup(name);
  return TRUE;
}

static gboolean follow_import(const Reader *reader, Proto *importer, const char *name,
                              GError **error) {
  if (!is_plain_name(name))
    return fault_set(
        error, FAULT_SOURCE,
        "Name the file by its path from a folder that -I names, with no . or .. in it.",
        "%s imports \"%s\", which protoc does not allow", importer->file->name, name);
  if (is_installed(reader, name)) {
    strings_add_once(reader->protos->installed, name);
    return TRUE;
  }
  g_autoptr(Strings) roots = import_roots(reader, importer, name);
  EACH (const char, root, roots) {
    g_autofree char *path = path_absolute(root, name);
    if (!snapshot_has(reader->snapshot, path)) continue;
    Proto *proto = add_proto(reader, path, importer->origin, error);
    if (!proto) return FALSE;
    if (!importer->root) importer->root = g_strdup(root);
    return name_imported(reader, importer, proto, name, error);
  }
  return fault_set(error, FAULT_SOURCE,
                   "Name the folder that holds it with -I, or with include_dirs in opkiln.ini. If "
                   "it is in a submodule: git submodule update --init --recursive",
                   "%s imports \"%s\", which is in neither the project nor TensorFlow %s",
                   importer->file->name, name, reader->tensorflow->version);
}

// Names a file that nothing imports. Where a name is taken, it gets more of the path.
static gboolean name_listed(const Reader *reader, Proto *proto, GError **error) {
  const char *path = proto->file->path;
  g_autoptr(Strings) roots = strings_copy(proto->origin->includes);
  if (proto->root) strings_add(roots, proto->root);
  for (const char *below = path; strcmp(below, "/") != 0; below = roots->pdata[roots->len - 1])
    g_ptr_array_add(roots, g_path_get_dirname(below));
  EACH (const char, root, roots) {
    g_autofree char *name = path_within(root, path) ? path_relative(root, path) : NULL;
    if (!name || !is_plain_name(name) || find_named(reader->protos, name)) continue;
    proto->name = g_steal_pointer(&name);
    return TRUE;
  }
  return fault_set(error, FAULT_SOURCE, "Rename it, with no quote, backslash or angle bracket.",
                   "%s has a name that an #include cannot spell", path);
}

// Whether a listed file is a project's copy of one of TensorFlow's, whose own header wins.
static gboolean is_copy(const Reader *reader, const char *path) {
  for (const char *slash = path; slash; slash = strchr(slash + 1, '/'))
    if (is_installed(reader, slash + 1)) return TRUE;
  return FALSE;
}

static gboolean read_all(const Reader *reader, GError **error) {
  Protos *protos = reader->protos;
  EACH (const SourceSpec, source, reader->sources) {
    if (!words_end(PROTO_SUFFIX, source->path)) continue;
    if (is_copy(reader, source->path))
      strings_printf(protos->notes, "%s is not compiled, since TensorFlow has its code",
                     path_name(source->path));
    else if (!add_proto(reader, source->path, source, error))
      return FALSE;
  }
  if (protos->notes->len && protos->notes->len == reader->sources->len)
    return fault_set(error, FAULT_SOURCE, "Add the file that registers the op.",
                     "there is nothing to build: %s", (char *)protos->notes->pdata[0]);
  EACH (Proto, proto, protos->protos) {
    g_autoptr(Strings) imports = protos_imports(proto->file);
    EACH (const char, name, imports)
      if (!follow_import(reader, proto, name, error)) return FALSE;
  }
  EACH (Proto, proto, protos->protos)
    if (!proto->name && !name_listed(reader, proto, error)) return FALSE;
  return TRUE;
}

static int by_name(const void *a, const void *b) {
  return strcmp((*(Proto *const *)a)->name, (*(Proto *const *)b)->name);
}

static char *make_prefix(const Protos *protos) {
  g_autoptr(TextMap) terms = map_new();
  EACH (const Proto, proto, protos->protos) {
    g_autofree char *digest = storage_digest(proto->file->bytes, proto->file->size);
    map_put(terms, proto->name, digest);
  }
  g_autofree char *digest = key_of_terms(terms);
  // In that folder, they are read with the macros that TensorFlow's own headers get.
  return g_strdup_printf(PROTOBUF_FOLDER "opkiln-%.*s/", DIGEST_LENGTH, digest);
}

// Returns the one-line file's path.
static char *stand_beside(const Reader *reader, const Proto *proto, const char *path,
                          const char *suffix) {
  char *beside = protos_output(path, suffix);
  g_autofree char *name = protos_output(proto->name, suffix);
  g_autofree char *text = g_strdup_printf("#include <%s%s>\n", reader->protos->prefix, name);
  snapshot_generate(reader->snapshot, beside, text);
  return beside;
}

static void place(const Reader *reader, const Proto *proto) {
  Protos *protos = reader->protos;
  EACH (const char, path, proto->paths) {
    g_autofree char *header = stand_beside(reader, proto, path, ".pb.h");
    if (files_exist(header, NULL))
      strings_printf(protos->notes,
                     "%s was generated anew from %s for TensorFlow's Protocol Buffers; the one on "
                     "disk is not used",
                     path_name(header), proto->file->name);
    g_autofree char *root = root_of(path, proto->name);
    if (root) strings_add_once(protos->folders, root);
  }
  SourceSpec *source = source_spec_new();
  source->path = stand_beside(reader, proto, proto->file->path, ".pb.cc");
  strings_add_all(source->defines, proto->origin->defines);
  g_ptr_array_add(protos->sources, source);
}

Protos *protos_read(Snapshot *snapshot, const TensorFlow *tensorflow, const GPtrArray *sources,
                    const Strings *implied, GError **error) {
  g_autoptr(Protos) protos = g_new(Protos, 1);
  *protos = (Protos){.protos = g_ptr_array_new_with_free_func(proto_free),
                     .installed = strings_new(),
                     .sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_spec_free),
                     .folders = strings_new(),
                     .notes = strings_new()};
  Reader reader = {.protos = protos,
                   .snapshot = snapshot,
                   .tensorflow = tensorflow,
                   .sources = sources,
                   .implied = implied};
  if (!read_all(&reader, error)) return NULL;
  g_ptr_array_sort(protos->protos, by_name);
  protos->prefix = make_prefix(protos);
  EACH (const Proto, proto, protos->protos) place(&reader, proto);
  return g_steal_pointer(&protos);
}

void protos_free(Protos *protos) {
  g_ptr_array_unref(protos->protos);
  g_ptr_array_unref(protos->installed);
  g_ptr_array_unref(protos->sources);
  g_ptr_array_unref(protos->folders);
  g_free(protos->prefix);
  g_ptr_array_unref(protos->notes);
  g_free(protos);
}

// x.proto for x.pb.h or x.pb.cc, and else NULL.
static char *proto_beside(const char *path) {
  if (!words_end(".pb.h .pb.cc", path)) return NULL;
  return g_strdup_printf("%.*s" PROTO_SUFFIX, (int)(g_strrstr(path, ".pb.") - path), path);
}

gboolean protos_replace(const Protos *protos, const char *path) {
  g_autofree char *beside = proto_beside(path);
  EACH (const Proto, proto, beside ? protos->protos : NULL)
    if (strings_has(proto->paths, beside)) return TRUE;
  return words_end(PROTO_SUFFIX, path);
}

char *protos_for_absent(Snapshot *snapshot, const TensorFlow *tensorflow, const char *header) {
  if (!words_end(".pb.h", header) || g_str_has_prefix(header, PROTOBUF_FOLDER) ||
      tensorflow_has_header(tensorflow, header))
    return NULL;
  g_autoptr(Strings) found = strings_new();
  g_autoptr(Strings) paths = map_keys(snapshot->lookups);
  EACH (const char, path, paths) {
    if (!g_str_equal(path_name(path), path_name(header))) continue;
    g_autofree char *proto = proto_beside(path);
    if (!snapshot_has(snapshot, path) && snapshot_has(snapshot, proto)) strings_add(found, proto);
  }
  return found->len == 1 ? g_strdup(found->pdata[0]) : NULL;
}

char *protos_for_misfit(Snapshot *snapshot, const TensorFlow *tensorflow, const char *path) {
  g_autofree char *proto = proto_beside(path);
  if (!proto || !snapshot_has(snapshot, proto)) return NULL;
  g_autofree char *header = protos_output(proto, ".pb.h");
  const SourceFile *file = snapshot_read(snapshot, header, NULL, NULL);
  gboolean misfit = file && protobuf_misfit(file->bytes, protobuf_release(tensorflow));
  return misfit ? g_steal_pointer(&proto) : NULL;
}
