// The readers of build files. The first byte chooses the file's name, and the rest is its text.
#include <stdint.h>

#include "tests/unit/targets_fixture.h"

static char *root;

static void remove_root(void) { project_remove(root); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const kNames[] = {"x.sh",           "Makefile", "setup.py",
                                       "CMakeLists.txt", "BUILD",    "ops.py"};
  if (!root) {
    root = project_new();
    atexit(remove_root);
  }
  if (!size) return 0;
  const char *name = kNames[(data[0] - '0' + 0U) % G_N_ELEMENTS(kNames)];
  project_put(root, name, (const char *)data + 1, size - 1);
  g_autoptr(Strings) scripts = strings_new();
  strings_printf(scripts, "%s/%s", root, name);
  g_autoptr(BuildFiles) files = targets_read(scripts, root, size % 2 == 0, NULL);
  g_remove(scripts->pdata[0]);
  EACH (const Target, target, files->targets) {
    g_assert_true(target->whole || target->doubts->len);
    EACH (const SourceSpec, source, target->spec->sources) {
      g_assert_true(path_within(root, source->path) && files_exist(source->path, NULL));
      EACH (const char, define, source->defines) g_assert_null(strpbrk(define, "\001\002\003"));
    }
  }
  return 0;
}
