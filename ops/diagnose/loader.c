#include "ops/diagnose/loader.h"

#include <elf.h>

#include "base/files.h"

#define MAX_CONF_DEPTH 4

static void loaded_file_free(void *data) {
  LoadedFile *file = data;
  elf_file_free(file->elf);
  g_ptr_array_unref(file->names);
  if (file->folders) g_ptr_array_unref(file->folders);
  g_free(file);
}

void loader_free(Loader *loader) {
  if (!loader) return;
  g_ptr_array_unref(loader->files);
  g_ptr_array_unref(loader->own);
  g_ptr_array_unref(loader->scope);
  g_ptr_array_unref(loader->user_folders);
  g_ptr_array_unref(loader->system_folders);
  g_ptr_array_unref(loader->absent);
  g_hash_table_unref(loader->needers);
  g_free(loader);
}

static void read_system_folders(Strings *folders, const char *conf, int depth) {
  g_autofree char *text = depth < MAX_CONF_DEPTH ? files_read(conf, NULL, NULL) : NULL;
  g_autoptr(Strings) lines = strings_split(text, "\n");
  EACH (char, line, lines) {
    line[strcspn(line, "#")] = '\0';
    g_strstrip(line);
    if (*line == '/') strings_add_once(folders, line);
    if (!g_str_has_prefix(line, "include")) continue;
    g_autoptr(Strings) more = files_glob("/etc", g_strchug(line + strlen("include")));
    EACH (const char, path, more) read_system_folders(folders, path, depth + 1);
  }
}

static LoadedFile *add_file(Loader *loader, ElfFile *elf, const LoadedFile *parent) {
  if (!elf) return NULL;
  LoadedFile *file = g_new0(LoadedFile, 1);
  *file = (LoadedFile){
      .elf = elf, .names = strings_new(), .parent = parent, .present = !parent || parent->present};
  if (elf_file_soname(elf)) strings_add(file->names, elf_file_soname(elf));
  g_ptr_array_add(loader->files, file);
  return file;
}

static LoadedFile *add_present(Loader *loader, const char *path) {
  return path ? add_file(loader, elf_file_open(path, NULL), NULL) : NULL;
}

LoadedFile *loader_named(const Loader *loader, const char *name) {
  EACH (LoadedFile, file, loader->files)
    if (strings_has(file->names, name)) return file;
  return NULL;
}

static gboolean has_runpath(const LoadedFile *file) {
  g_autoptr(Strings) entries = elf_file_dynamic(file->elf, DT_RUNPATH);
  return entries->len > 0;
}

// The folders of a file's run path that exist. TensorFlow's repeats a few hundreds of times.
static const Strings *run_path(const Loader *loader, LoadedFile *file) {
  if (file->folders) return file->folders;
  g_autoptr(Strings) values =
      elf_file_dynamic(file->elf, has_runpath(file) ? DT_RUNPATH : DT_RPATH);
  g_autoptr(Strings) entries = strings_split(strings_item(values, 0), ":");
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *origin = g_path_get_dirname(elf_file_path(file->elf));
  file->folders = strings_new();
  EACH (char, entry, entries) {
    if (!g_hash_table_add(seen, entry)) continue;
    g_auto(GStrv) parts =
        g_strsplit(entry, strstr(entry, "${ORIGIN}") ? "${ORIGIN}" : "$ORIGIN", 0);
    g_autofree char *expanded = g_strjoinv(origin, parts);
    g_autofree char *folder =
        g_build_filename(*expanded == '/' ? "/" : loader->caller->cwd, expanded, NULL);
    if (files_exist(folder, NULL)) strings_add(file->folders, folder);
  }
  return file->folders;
}

static ElfFile *open_candidate(const Loader *loader, const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autoptr(ElfFile) elf = elf_file_open(path, NULL);
  const LoadedFile *framework = strings_item(loader->own, 0);
  gboolean fits =
      elf && elf_file_is_linked(elf) && elf_file_machine(elf) == elf_file_machine(framework->elf);
  return fits ? g_steal_pointer(&elf) : NULL;
}

// In the order of ld.so(8).
static Strings *search_path(const Loader *loader, LoadedFile *needer) {
  Strings *folders = strings_new();
  gboolean runpath = has_runpath(needer);
  for (const LoadedFile *file = needer; file && !runpath; file = file->parent)
    if (!has_runpath(file)) strings_add_all(folders, run_path(loader, (LoadedFile *)file));
  strings_add_all(folders, loader->user_folders);
  if (runpath) strings_add_all(folders, run_path(loader, needer));
  strings_add_all(folders, loader->system_folders);
  return folders;
}

static ElfFile *search(const Loader *loader, LoadedFile *needer, const char *name) {
  if (strchr(name, '/'))
    return open_candidate(loader, *name == '/' ? "/" : loader->caller->cwd, name);
  g_autoptr(Strings) folders = search_path(loader, needer);
  EACH (const char, folder, folders) {
    ElfFile *elf = open_candidate(loader, folder, name);
    if (elf) return elf;
  }
  return NULL;
}

GPtrArray *loader_copies(const Loader *loader, const char *name) {
  GPtrArray *copies = g_ptr_array_new_with_free_func((GDestroyNotify)elf_file_free);
  g_autoptr(Strings) folders = search_path(loader, loader->library);
  EACH (const char, folder, folders) {
    ElfFile *elf = open_candidate(loader, folder, name);
    if (elf) g_ptr_array_add(copies, elf);
  }
  return copies;
}

gboolean loader_can_open(const Loader *loader, const char *name) {
  if (loader_named(loader, name)) return TRUE;
  g_autoptr(ElfFile) found = search(loader, loader->own->pdata[0], name);
  return found != NULL;
}

static void add_once(GPtrArray *files, LoadedFile *file) {
  if (file && !g_ptr_array_find(files, file, NULL)) g_ptr_array_add(files, file);
}

// Appends all that `files` need, breadth first.
static void close_over_needs(Loader *loader, GPtrArray *files) {
  EACH (LoadedFile, needer, files) {
    g_autoptr(Strings) needs = elf_file_dynamic(needer->elf, DT_NEEDED);
    EACH (const char, name, needs) {
      LoadedFile *file = loader_named(loader, name);
      if (!file) file = add_file(loader, search(loader, needer, name), needer);
      if (file) {
        strings_add_once(file->names, name);
      } else if (!needer->present) {
        strings_add_once(loader->absent, name);
        map_put(loader->needers, name, elf_file_path(needer->elf));
      }
      add_once(files, file);
    }
  }
}

GPtrArray *loader_tensorflow_closure(Loader *loader) {
  GPtrArray *files = g_ptr_array_new();
  EACH (LoadedFile, file, loader->own) add_once(files, file);
  close_over_needs(loader, files);
  return files;
}

// The interpreter, what is preloaded and what they need are seen by every library. TensorFlow's
// libraries are not: a library must name them.
static void load_interpreter(Loader *loader) {
  const char *executable = loader->python->executable;
  g_autofree char *real = executable ? path_real(executable) : NULL;
  LoadedFile *interpreter = add_present(loader, real);
  add_once(loader->scope, interpreter);
  g_autoptr(Strings) preloads = strings_split(caller_variable(loader->caller, "LD_PRELOAD"), ": ");
  EACH (const char, name, preloads) {
    if (interpreter)
      add_once(loader->scope, add_file(loader, search(loader, interpreter, name), NULL));
  }
  close_over_needs(loader, loader->scope);
}

static gboolean load_library(Loader *loader, const char *path, GError **error) {
  g_autoptr(ElfFile) elf = elf_file_read(path, error);
  if (!elf) return FALSE;
  LoadedFile *framework = loader->own->pdata[0];
  if (!elf_file_is_linked(elf))
    return fault_set(error, FAULT_SOURCE, "Name the .so file that is linked from it.",
                     "%s is an object file, not a shared library", path);
  if (elf_file_machine(elf) != elf_file_machine(framework->elf))
    return fault_set(error, FAULT_SOURCE, "Build it on this machine: opkiln build SOURCES",
                     "%s was built for another kind of processor than TensorFlow", path);
  if (!elf_file_section(elf, ".dynsym", NULL))
    return fault_set(error, FAULT_SOURCE, "Copy it again, or rebuild it: opkiln build SOURCES",
                     "%s has no readable symbol table: it is cut short or damaged", path);

  g_autoptr(GPtrArray) present = g_ptr_array_new();
  add_once(present, framework);
  close_over_needs(loader, present);

  loader->library = add_file(loader, g_steal_pointer(&elf), NULL);
  loader->library->present = FALSE;
  g_ptr_array_set_size(loader->library->names, 0);
  g_autoptr(GPtrArray) local = g_ptr_array_new();
  add_once(local, loader->library);
  close_over_needs(loader, local);
  if (loader->absent->len) {
    // The rest of what TensorFlow loads can be hundreds of files, so they are opened only now.
    g_ptr_array_unref(loader_tensorflow_closure(loader));
    g_ptr_array_set_size(loader->absent, 0);
    g_hash_table_remove_all(loader->needers);
    close_over_needs(loader, local);
  }
  EACH (LoadedFile, file, local) add_once(loader->scope, file);
  return TRUE;
}

Loader *loader_new(const Caller *caller, Environment *environment, const char *path,
                   GError **error) {
  const TensorFlow *tensorflow = environment_tensorflow(environment, error);
  if (!tensorflow) return NULL;
  const Python *python = environment_python(environment, NULL);
  g_autoptr(Loader) loader = g_new0(Loader, 1);
  *loader = (Loader){.caller = caller,
                     .python = python,
                     .tensorflow = tensorflow,
                     .files = g_ptr_array_new_with_free_func(loaded_file_free),
                     .own = g_ptr_array_new(),
                     .scope = g_ptr_array_new(),
                     .absent = strings_new(),
                     .needers = map_new(),
                     .user_folders = strings_new(),
                     .system_folders = strings_new()};
  g_autoptr(Strings) folders = strings_split(caller_variable(caller, "LD_LIBRARY_PATH"), ":;");
  EACH (const char, folder, folders)
    g_ptr_array_add(loader->user_folders, path_absolute(caller->cwd, folder));
  read_system_folders(loader->system_folders, "/etc/ld.so.conf", 0);
  strings_push(loader->system_folders, "/lib64", "/usr/lib64", "/lib", "/usr/lib", NULL);

  EACH (const char, library, tensorflow->libraries) {
    LoadedFile *file = add_present(loader, library);
    if (!file && !loader->own->len) break;
    add_once(loader->own, file);
  }
  if (!loader->own->len) {
    fault_set(error, FAULT_NO_TENSORFLOW, "Install TensorFlow again.",
              "TensorFlow's framework library in %s cannot be read", tensorflow->folder);
    return NULL;
  }
  add_present(loader, python->libstdcxx);
  load_interpreter(loader);
  if (path && !load_library(loader, path, error)) return NULL;
  return g_steal_pointer(&loader);
}

LoadedFile *loader_provider(const GPtrArray *files, const char *name, const char *version) {
  EACH (LoadedFile, file, files)
    if (elf_file_exports_version(file->elf, name, version)) return file;
  return NULL;
}
