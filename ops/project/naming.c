#include "ops/project/naming.h"

#include "base/files.h"
#include "ops/tensorflow/conventions.h"

// Words that tell partner files apart, and so are no part of what they share.
static const struct {
  const char *words;  // in lower case
  gboolean leads;     // whether they start a name; otherwise they end it
} kAffixes[] = {
    {"op", FALSE},       // X_op.cc, X_op.so
    {"ops", FALSE},      // X_ops.cc, _X_ops.so
    {"kernel", FALSE},   // X.cc + X_kernel.cu
    {"kernels", FALSE},  // X_ops.cc + X_kernels.cc
    {"g", FALSE},        // X.cpp + X_g.cu
    {"gpu", FALSE},      // X_op.cc + X_op_gpu.cu.cc
    {"cuda", FALSE},     // X.cc + X_cuda.cu
    {"cu", FALSE},       // X.cc + X_cu.cu
    {"cpu", FALSE},      // X_cpu.cc + X_gpu.cu
    {"impl", FALSE},     // X.cc + X_impl.cu
    {"functor", FALSE},  // X.cc + X_functor.cu.cc
    {"so", FALSE},       // X_so.so
    {"lib", FALSE},      // X_lib.so
    {"module", FALSE},   // X_module.so
    {TENSORFLOW_FILE_SUFFIXES, FALSE},
    {TENSORFLOW_FILE_PREFIXES, TRUE},
    {"lib", TRUE},   // lib_X.so
    {"cuda", TRUE},  // X.cc + cuda_X.cu
    {"gpu", TRUE},   // X.cc + gpu_X.cu
};

static const char *const kCopyMarks[] = {"_old",  ".old",    "_bak",  ".bak", "_backup", "_orig",
                                         "_copy", " - Copy", " copy", " (1)", "(1)"};

char *naming_original(const char *path) {
  for (size_t i = 0; i < G_N_ELEMENTS(kCopyMarks); i++) {
    const char *mark = g_strrstr(path_name(path), kCopyMarks[i]);
    const char *rest = mark ? mark + strlen(kCopyMarks[i]) : "";
    if (*rest == '.') return g_strdup_printf("%.*s%s", (int)(mark - path), path, rest);
  }
  return NULL;
}

gboolean naming_is_linkable(const char *path) {
  return words_end(".o .a .so", path) || strstr(path_name(path), ".so.");
}

// Splits the name at separators and where a capital follows a small letter.
static Strings *split_words(const char *stem) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (const char *c = stem; *c; c++) {
    if (c > stem && g_ascii_isupper(*c) && g_ascii_islower(c[-1])) g_string_append_c(text, '_');
    g_string_append_c(text, g_ascii_tolower(*c));
  }
  return strings_split(text->str, "_- ");
}

static gboolean drop_affix(Strings *words) {
  for (size_t i = 0; i < G_N_ELEMENTS(kAffixes) && words->len > 1; i++) {
    guint at = kAffixes[i].leads ? 0 : words->len - 1;
    if (!words_have(kAffixes[i].words, words->pdata[at])) continue;
    g_ptr_array_remove_index(words, at);
    return TRUE;
  }
  return FALSE;
}

char *naming_core(const char *path) {
  g_autofree char *stem = path_stem(path);
  gboolean prefixed = naming_is_linkable(path) && g_str_has_prefix(stem, "lib") && stem[3];
  g_autoptr(Strings) words = split_words(stem + (prefixed ? 3 : 0));
  while (drop_affix(words)) continue;
  return strings_join(words, "");
}

char *naming_library(const Strings *sources) {
  char *best = NULL;
  int best_rank = 0;
  EACH (const char, path, sources) {
    g_autofree char *stem = path_stem(path);
    // C++ names a library before CUDA does, and CUDA before a helper.
    int rank = words_end(".c " PROTO_SUFFIX, path) ? 2 : words_end(CUDA_SUFFIXES, path);
    if (!*stem || (best && (rank != best_rank ? rank > best_rank : strlen(stem) >= strlen(best))))
      continue;
    g_free(best);
    best = g_steal_pointer(&stem);
    best_rank = rank;
  }
  return best ? best : g_strdup("ops");
}
