#include "client/toolkit.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "base/files.h"
#include "base/shim_paths.h"
#include "client/display.h"
#include "client/session.h"
#include "client/shim.h"

// A toolkit may share its folders with the whole system, so only these are taken from them.
#define TOOLS "nvlink fatbinary ptxas cuobjdump nvdisasm nvprune bin2c crt"
#define LIBRARIES                                                                      \
  "libcudart* libcudadevrt* libculibos* libcublas* libcufft* libcurand* libcusolver* " \
  "libcusparse* "                                                                      \
  "libcudnn* libnccl* libnpp* libnvrtc* libnvJitLink*"
// Every toolkit has these, so projects name them whether or not they call them.
#define USUAL_LIBRARIES "cuda cublas cublasLt cufft curand cusolver cusparse"
#define PLACEHOLDER                                                                              \
  "/* A linker script that adds nothing. opkiln links the library itself where an op calls it. " \
  "*/\n"
#define TOP_LINE "#$ TOP="

enum { EXIT_NOT_RUNNABLE = 126, EXIT_NOT_FOUND = 127 };

static char *find_nvcc(void) {
  char *found = shim_find_real("nvcc");
  // A CUDA_HOME that is set says where the toolkit is, and so where it is not.
  const char *home = getenv("CUDA_HOME");
  const char *roots[] = {home, getenv("CUDA_PATH"), home && *home ? NULL : "/usr/local/cuda"};
  for (size_t i = 0; !found && i < G_N_ELEMENTS(roots); i++)
    if (roots[i] && *roots[i] && files_exist(roots[i], "bin/nvcc"))
      found = g_build_filename(roots[i], "bin/nvcc", NULL);
  return found;
}

// An nvcc outside its toolkit is a script that runs the real one, which says where it is.
static void ask_for_root(Toolkit *toolkit) {
  char *argv[] = {toolkit->nvcc, "-v", "where", NULL};
  g_auto(GStrv) env = g_environ_setenv(g_get_environ(), SHIMS_OFF_VARIABLE, "1", TRUE);
  g_autofree char *said = NULL;
  int status = 0;
  toolkit->broken = !g_spawn_sync(NULL, argv, env, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                                  &said, &status, NULL) ||
                    WEXITSTATUS(status) == EXIT_NOT_RUNNABLE ||
                    WEXITSTATUS(status) == EXIT_NOT_FOUND;
  const char *top = said ? strstr(said, TOP_LINE) : NULL;
  if (!top) return;
  top += strlen(TOP_LINE);
  g_autofree char *root = g_strndup(top, strcspn(top, "\n"));
  toolkit->root = path_real(root);
}

Toolkit toolkit_find(void) {
  Toolkit toolkit = {.nvcc = find_nvcc()};
  if (!toolkit.nvcc) return toolkit;
  g_autofree char *real = path_real(toolkit.nvcc);
  g_autofree char *root = g_canonicalize_filename("../..", real);
  if (files_exist(root, "include/cuda_runtime.h"))
    toolkit.root = g_steal_pointer(&root);
  else
    ask_for_root(&toolkit);
  return toolkit;
}

void toolkit_clear(Toolkit *toolkit) {
  g_free(toolkit->nvcc);
  g_free(toolkit->root);
}

// The first to claim a name keeps it.
static void add_link(TextMap *links, const char *folder, const char *name, const char *target) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  if (!map_has(links, path)) map_put(links, path, target);
}

static void plan_mirror(const char *root, const char *folder, TextMap *links) {
  g_autofree char *bin = g_build_filename(folder, "bin", NULL);
  g_autoptr(Strings) entries = files_glob(root, "*");
  EACH (const char, path, entries)
    if (!g_str_equal(path_name(path), "bin")) add_link(links, folder, path_name(path), path);
  g_autoptr(Strings) programs = files_glob(root, "bin/*");
  EACH (const char, path, programs)
    if (words_have(TOOLS, path_name(path))) add_link(links, bin, path_name(path), path);
}

// The wheels have libcudart.so.12 and no libcudart.so, which is the name that linkers look for.
static void add_libraries(TextMap *links, const char *lib, const char *source) {
  g_autoptr(Strings) paths = files_glob(source, "lib[cn][uvcp]*");
  EACH (const char, path, paths) {
    const char *name = path_name(path);
    if (!words_have(LIBRARIES, name)) continue;
    add_link(links, lib, name, path);
    const char *version = strstr(name, ".so.");
    g_autofree char *plain = version ? g_strndup(name, version + strlen(".so") - name) : NULL;
    if (plain) add_link(links, lib, plain, path);
  }
}

static void show_notes(const json_t *event, void *data) {
  if (g_strcmp0(wire_text(event, "event"), "note") == 0) display_event(event, data);
}

static gboolean plan_assembly(const char *folder, TextMap *links, TextMap *files) {
  g_autoptr(json_t) request = wire_object("command", "toolkit", NULL);
  display_set_verbosity(request);
  g_autoptr(json_t) result = session_ask(request, show_notes, NULL, NULL);
  session_finish();
  const json_t *data = json_object_get(result, "data");
  if (!data) return FALSE;
  g_autofree char *include = g_build_filename(folder, "include", NULL);
  g_autoptr(Strings) include_dirs = wire_strings(data, "include_dirs");
  EACH (const char, source, include_dirs) {
    g_autoptr(Strings) paths = files_glob(source, "[!_]*");
    EACH (const char, path, paths) add_link(links, include, path_name(path), path);
  }
  g_autofree char *lib = g_build_filename(folder, "lib64", NULL);
  g_autoptr(Strings) library_dirs = wire_strings(data, "library_dirs");
  EACH (const char, source, library_dirs) add_libraries(links, lib, source);
  add_link(links, folder, "lib", "lib64");
  g_autoptr(Strings) usual = strings_split(USUAL_LIBRARIES, " ");
  EACH (const char, name, usual) {
    g_autofree char *path =
        g_strdup_printf("%s/%slib%s.so", lib, g_str_equal(name, "cuda") ? "stubs/" : "", name);
    if (!map_has(links, path)) map_put(files, path, PLACEHOLDER);
  }
  return TRUE;
}

gboolean toolkit_plan(const Toolkit *real, const char *folder, TextMap *links, TextMap *files) {
  if (!real->root) return plan_assembly(folder, links, files);
  plan_mirror(real->root, folder, links);
  return TRUE;
}
