#include "client/service.h"

#include <errno.h>
#include <stdlib.h>

#include "base/endpoint.h"
#include "client/units.h"

#define ENABLE "systemctl --user daemon-reload && systemctl --user enable --now opkiln.socket"

static const struct {
  const char *name;  // of the file
  const char *text;  // with @OPKILND@ for the daemon's path
} kUnits[] = {{"opkiln.socket", UNIT_SOCKET}, {"opkiln.service", UNIT_SERVICE}};

// A program's path as ExecStart reads it, or NULL where systemd takes no such path.
static char *unit_word(const char *path) {
  g_autoptr(GString) word = g_string_new(NULL);
  for (const char *c = path; *c; c++) {
    if (g_ascii_iscntrl(*c) || strchr("\"'\\", *c)) return NULL;
    if (*c == '%') g_string_append_c(word, '%');
    if ((guchar)*c >= 0x80)
      g_string_append_printf(word, "\\x%02x", (guchar)*c);
    else
      g_string_append_c(word, *c);
  }
  return g_string_free(g_steal_pointer(&word), FALSE);
}

json_t *service_install(GError **error) {
  g_autofree char *daemon = endpoint_sibling("opkilnd");
  g_autofree char *word = unit_word(daemon);
  if (!word) {
    fault_set(error, FAULT_UNSUPPORTED, "Install opkiln under another path.",
              "systemd cannot start %s: its path has a quote, backslash or control character",
              daemon);
    return NULL;
  }
  g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "systemd", "user", NULL);
  g_autoptr(Strings) paths = strings_new();
  for (size_t i = 0; i < G_N_ELEMENTS(kUnits); i++) {
    g_auto(GStrv) parts = g_strsplit(kUnits[i].text, "@OPKILND@", -1);
    g_autofree char *text = g_strjoinv(word, parts);
    g_autofree char *path = g_build_filename(folder, kUnits[i].name, NULL);
    g_autoptr(GError) failure = NULL;
    if (g_mkdir_with_parents(folder, 0755) < 0 || !g_file_set_contents(path, text, -1, &failure)) {
      fault_set(error, FAULT_CONFIG, "Make the folder writable, or set XDG_CONFIG_HOME.",
                "cannot write %s: %s", path, failure ? failure->message : g_strerror(errno));
      return NULL;
    }
    strings_add(paths, path);
  }
  g_autofree char *listed = strings_join(paths, "\nWrote ");
  g_autofree char *text = g_strdup_printf("Wrote %s\nTo turn them on:\n  " ENABLE "\n", listed);
  json_t *result = wire_object("text", text, NULL);
  json_object_set_new(result, "data",
                      json_pack("{soss}", "units", wire_list(paths), "enable", ENABLE));
  return result;
}
