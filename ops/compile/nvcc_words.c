#include "ops/compile/nvcc_words.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

static char *write_script(const Action *action, const Compiler *compiler, GError **error) {
  const char *name = compiler->family == FAMILY_CLANG ? "./clang++" : "./g++";
  g_autofree char *words = strings_quote(compiler->command);
  g_autofree char *script = g_strdup_printf("#!/bin/sh\nexec %s \"$@\"\n", words);
  g_autofree char *path = g_build_filename(action->folder, name, NULL);
  if (!files_exist(path, NULL) && !action_write(action, name, script, error)) return NULL;
  (void)chmod(path, 0700);  // a failure shows when nvcc runs it
  return g_strdup(name);
}

// What is read through a link is no input, which is right only for opkiln's own headers.
static char *link_folder(const Action *action, const char *folder, GError **error) {
  g_autofree char *own = g_path_get_dirname(action->toolset->host_headers);
  if (!path_within(own, folder) && g_strcmp0(folder, action->toolset->generated_headers) != 0) {
    fault_set(error, FAULT_UNSUPPORTED, "Move it to a path without , $ ` \" or a line break.",
              "nvcc cannot be given the folder %s", folder);
    return NULL;
  }
  g_autofree char *link = g_build_filename(action->folder, path_name(folder), NULL);
  if (symlink(folder, link) == 0 || errno == EEXIST) return g_strdup(path_name(folder));
  fallback_restart(error);
  return NULL;
}

gboolean nvcc_words_adapt(const Action *action, const Compiler *compiler, Strings *argv,
                          GError **error) {
  for (guint i = 1; i < argv->len; i++) {
    const char *option = argv->pdata[i - 1];
    char *word = argv->pdata[i];
    gboolean host = g_str_equal(option, "-ccbin") && g_str_equal(word, compiler->path) &&
                    compiler->command->len > 1;
    if (!host && !(g_str_equal(option, "-isystem") && strpbrk(word, NVCC_GARBLES))) continue;
    char *name = host ? write_script(action, compiler, error) : link_folder(action, word, error);
    if (!name) return FALSE;
    argv->pdata[i] = name;
    g_free(word);
  }
  return TRUE;
}
