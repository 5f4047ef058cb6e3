#include "ops/compile/installed.h"

#include "base/files.h"
#include "ops/memo.h"
#include "ops/toolchain/packages.h"

#define SYSTEM_INCLUDES "/usr/include /usr/local/include"
// Fedora keeps each MPI in a folder of its own.
#define MODULE_FOLDERS                                                                       \
  "/usr/local/lib/pkgconfig /usr/local/lib64/pkgconfig /usr/lib/x86_64-linux-gnu/pkgconfig " \
  "/usr/lib/aarch64-linux-gnu/pkgconfig /usr/lib64/pkgconfig /usr/lib/pkgconfig "            \
  "/usr/share/pkgconfig /usr/lib64/openmpi/lib/pkgconfig /usr/lib64/mpich/lib/pkgconfig"
#define ASK_PYTHON "import sysconfig; print(sysconfig.get_path('include'))"

SCHEMA_DEFINE(Installed, FIELD_STRINGS(Installed, includes), FIELD_STRINGS(Installed, libraries),
              FIELD_STRINGS(Installed, library_dirs));

// A command that prints flags, and the file that its answer rests on.
typedef struct {
  Strings *argv;
  const char *witness;
  gboolean prints_folder;  // it prints one include folder instead
} Question;

static void read_flags(const char *text, Installed *answer) {
  g_auto(GStrv) words = NULL;
  if (!g_shell_parse_argv(text, NULL, &words, NULL)) return;  // there are none
  for (char **word = words; *word; word++) {
    if (g_str_has_prefix(*word, "-I/")) strings_add(answer->includes, *word + 2);
    if (g_str_has_prefix(*word, "-L/")) strings_add(answer->library_dirs, *word + 2);
    if (g_str_has_prefix(*word, "-l")) strings_add(answer->libraries, *word + 2);
  }
}

// Where the command fails, the compiler goes on to name the header.
static void *ask_command(Memo *memo, GError **error) {
  const Question *question = memo->argument;
  memo_depend_on(memo, question->witness, NULL);
  g_auto(ProcessResult) result = {0};
  if (!caller_ask(memo->caller, question->argv, &result, error)) return NULL;
  Installed *answer = installed_new();
  memo->forget = result.status != 0;
  if (!result.status && question->prints_folder)
    strings_add(answer->includes, g_strchomp(result.out));
  if (!result.status && !question->prints_folder) read_flags(result.out, answer);
  return answer;
}

static void add_each_once(Strings *list, const Strings *more) {
  EACH (const char, text, more) strings_add_once(list, text);
}

static void ask(const Build *build, const Question *question, Installed *found) {
  static const MemoFunction kFunction = {
      .name = "package", .schema = &kInstalled, .find = ask_command};
  g_autoptr(TextMap) terms = map_new();
  terms_put_list(terms, "command", question->argv);
  memo_add_variables(terms, build->caller, "PKG_CONFIG_PATH PYTHONHOME");
  g_autoptr(Installed) answer = memo_ask(build->caller, &kFunction, terms, question, NULL);
  if (!answer) return;
  EACH (const char, folder, answer->includes)
    if (!words_have(SYSTEM_INCLUDES, folder)) strings_add_once(found->includes, folder);
  add_each_once(found->libraries, answer->libraries);
  add_each_once(found->library_dirs, answer->library_dirs);
}

static gboolean has(const Build *build, const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return snapshot_has(build->snapshot, path);
}

static char *find_module(const Build *build, const Python *python, const Package *package) {
  g_autoptr(Strings) folders = strings_new();
  g_autoptr(Strings) named = strings_split(caller_variable(build->caller, "PKG_CONFIG_PATH"), ":");
  EACH (const char, folder, named)
    g_ptr_array_add(folders, path_absolute(build->caller->cwd, folder));
  strings_printf(folders, "%s/lib/pkgconfig", python->prefix);
  strings_add_words(folders, MODULE_FOLDERS);
  g_autoptr(Strings) modules = strings_split(package->pkg_config, " ");
  EACH (const char, folder, folders) {
    EACH (const char, module, modules) {
      g_autofree char *path = g_strdup_printf("%s/%s.pc", folder, module);
      if (snapshot_has(build->snapshot, path)) return g_steal_pointer(&path);
    }
  }
  return NULL;
}

static gboolean ask_pkg_config(const Build *build, const Python *python, const Package *package,
                               Installed *found) {
  g_autofree char *module = find_module(build, python, package);
  if (!module) return FALSE;
  g_autofree char *program = g_build_filename(python->prefix, "bin/pkg-config", NULL);
  if (!snapshot_has(build->snapshot, program)) {
    g_free(program);
    program = caller_program(build->caller, "pkg-config");
  }
  if (!program && has(build, "/usr/bin", "pkg-config")) program = g_strdup("/usr/bin/pkg-config");
  if (!program) return FALSE;
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, program, "--cflags", "--libs", module, NULL);
  ask(build, &(Question){.argv = argv, .witness = module}, found);
  return TRUE;
}

static void ask_python(const Build *build, const Python *python, Installed *found) {
  g_autoptr(Strings) argv = strings_new();
  strings_push(argv, python->executable, "-I", "-c", ASK_PYTHON, NULL);
  ask(build, &(Question){.argv = argv, .witness = python->executable, .prints_folder = TRUE},
      found);
}

static gboolean find_in_sites(const Build *build, const Python *python, const Package *package,
                              const char *header, Installed *found) {
  g_autoptr(Strings) parts = strings_split(package->in_site, " ");
  EACH (const char, site, python->sites) {
    EACH (const char, part, parts) {
      g_autofree char *folder = g_build_filename(site, part, NULL);
      if (!has(build, folder, header)) continue;
      strings_add_once(found->includes, folder);
      return TRUE;
    }
  }
  return FALSE;
}

// A folder that holds CUDA's headers too cannot count as the user's. The build has it already, if
// that is the CUDA in use.
static void find_in_conda(const Build *build, const Python *python, const char *header,
                          Installed *found) {
  g_autofree char *folder = g_build_filename(python->prefix, "include", NULL);
  if (!files_exist(python->prefix, "conda-meta") || !has(build, folder, header)) return;
  if (!strings_has(build->tensorflow->includes, folder) &&
      !has(build, folder, "cuda_runtime_api.h"))
    strings_add_once(found->includes, folder);
  g_autofree char *libraries = g_build_filename(python->prefix, "lib", NULL);
  strings_add_once(found->library_dirs, libraries);
}

static void find_package(const Build *build, const char *header, Installed *found) {
  const Package *package = package_of_header(header);
  if (!package || package->advice) return;
  const Python *python = environment_python(build->environment, NULL);
  gboolean located = FALSE;
  if (package->in_site) {
    find_in_sites(build, python, package, header, found);
  } else if (g_str_equal(package->owner, "Python")) {
    ask_python(build, python, found);
  } else if (package->pkg_config) {
    located = ask_pkg_config(build, python, package, found);
  }
  if (located || !package->conda || !strchr(header, '.')) return;
  if (has(build, "/usr/local/include", header))
    strings_add_once(found->library_dirs, "/usr/local/lib");
  else if (!files_exist("/usr/include", header))
    find_in_conda(build, python, header, found);
}

gboolean installed_find(const Build *build, const Skim *skim, Installed *found) {
  guint before = found->includes->len;
  EACH (const char, header, skim->headers) find_package(build, header, found);
  return found->includes->len > before;
}

Strings *installed_implied_libraries(const Build *build) {
  Strings *libraries = strings_new();
  EACH (const TranslationUnit, unit, build->units) {
    EACH (const char, header, unit->skim->headers) {
      const Package *package = package_of_header(header);
      if (!package) continue;
      g_autoptr(Strings) names = strings_split(package->add_ons, " ");
      if (package->libraries) strings_add_words(names, package->libraries);
      add_each_once(libraries, names);
    }
  }
  return libraries;
}
