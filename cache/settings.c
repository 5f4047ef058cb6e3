#include "cache/settings.h"

#include <errno.h>
#include <pwd.h>
#include <unistd.h>

#include "cache/disk.h"

#define DEFAULT_MAX_SIZE ((gint64)5 << 30)
#define DEFAULT_TIMEOUT_MS 5000
#define MAX_FILE_BYTES (1 << 20)

typedef enum { TEXT, PATH, PATHS, LOCATION, SIZE, SECONDS } Type;

static const struct {
  const char *variable;  // in the environment
  const char *group;     // the section of config.ini
  const char *key;       // in that section
  Type type;             // how its text is read
  size_t offset;         // of its field in Settings
} kSettings[] = {
    {"OPKILN_CACHE_DIR", "cache", "folder", PATH, offsetof(Settings, folder)},
    {"OPKILN_MAX_SIZE", "cache", "max_size", SIZE, offsetof(Settings, max_size)},
    {"OPKILN_REMOTE", "remote", "url", LOCATION, offsetof(Settings, remote)},
    {"OPKILN_SIGNING_KEY", "remote", "signing_key", PATH, offsetof(Settings, signing_key)},
    {"OPKILN_TRUSTED_KEYS", "remote", "trusted_keys", PATHS, offsetof(Settings, trusted_keys)},
    {"OPKILN_REMOTE_TOKEN", "remote", "token", TEXT, offsetof(Settings, token)},
    {"OPKILN_REMOTE_USER", "remote", "user", TEXT, offsetof(Settings, user)},
    {"OPKILN_REMOTE_PASSWORD", "remote", "password", TEXT, offsetof(Settings, password)},
    {"OPKILN_REMOTE_CA_FILE", "remote", "ca_file", PATH, offsetof(Settings, ca_file)},
    {"AWS_ENDPOINT_URL", "remote", "endpoint", TEXT, offsetof(Settings, endpoint)},
    {"OPKILN_REMOTE_TIMEOUT", "remote", "timeout", SECONDS, offsetof(Settings, timeout_ms)},
};

const char *settings_variable(const Settings *settings, const char *names) {
  g_autoptr(Strings) list = strings_split(names, " ");
  EACH (const char, name, list) {
    const char *value = g_environ_getenv(settings->env, name);
    if (value && *value) return value;
  }
  return NULL;
}

static char *home_folder(const Settings *settings) {
  const char *home = settings_variable(settings, "HOME");
  if (home) return *home == '/' ? g_strdup(home) : NULL;
  struct passwd entry;
  struct passwd *found = NULL;
  char buffer[4096];
  (void)getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found);
  return found && *found->pw_dir == '/' ? g_strdup(found->pw_dir) : NULL;
}

char *settings_user_folder(const Settings *settings, const char *variable, const char *fallback) {
  const char *chosen = settings_variable(settings, variable);
  if (chosen && *chosen == '/') return g_canonicalize_filename("opkiln", chosen);
  g_autofree char *home = home_folder(settings);
  if (!home) return NULL;
  g_autofree char *path = g_build_filename(home, fallback, "opkiln", NULL);
  return g_canonicalize_filename(path, "/");
}

gint64 settings_parse_size(const char *text) {
  const char *units = "KMGT";
  char *rest;
  double size = g_ascii_strtod(text, &rest);
  if (!g_ascii_isdigit(*text)) return -1;
  rest += strspn(rest, " ");
  const char *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
  if (unit) {
    size *= (double)((gint64)1 << (10 * (unit - units + 1)));
    rest += rest[1] == 'i' ? 2 : 1;
  }
  if (g_ascii_toupper(*rest) == 'B') rest++;
  return *rest || size > 1e18 ? -1 : (gint64)size;
}

static char *resolve(const Settings *settings, const char *base, const char *path) {
  g_autofree char *home = g_str_has_prefix(path, "~/") ? home_folder(settings) : NULL;
  return home ? g_canonicalize_filename(path + 2, home) : g_canonicalize_filename(path, base);
}

// `base` is the folder that relative paths start from, and `origin` names the setting in errors.
static gboolean assign(Settings *settings, size_t row, const char *value, const char *base,
                       const char *origin, GError **error) {
  void *field = (char *)settings + kSettings[row].offset;
  switch (kSettings[row].type) {
    case TEXT: *(char **)field = g_strdup(value); return TRUE;
    case PATH: *(char **)field = resolve(settings, base, value); return TRUE;
    case LOCATION:
      if (g_str_has_prefix(value, "file://")) value += strlen("file://");
      if (!g_str_equal(value, "off"))
        *(char **)field = strstr(value, "://") ? g_strdup(value) : resolve(settings, base, value);
      return TRUE;
    case PATHS: {
      g_autoptr(Strings) paths = strings_split(value, ":");
      EACH (const char, path, paths)
        g_ptr_array_add(*(Strings **)field, resolve(settings, base, path));
      return TRUE;
    }
    case SIZE:
      *(gint64 *)field = settings_parse_size(value);
      if (*(gint64 *)field > 0) return TRUE;
      return fault_set(error, FAULT_CONFIG, "Give a size above zero, such as 500M or 20G.",
                       "%s is `%s`, which is not a size", origin, value);
    case SECONDS: {
      char *rest;
      double seconds = g_ascii_strtod(value, &rest);
      gboolean ok = !*rest && seconds >= 0.01 && seconds <= 3600;
      if (!ok)
        return fault_set(error, FAULT_CONFIG, "Give a number of seconds, at most 3600.",
                         "%s is `%s`, which is not a time", origin, value);
      *(gint64 *)field = (gint64)(seconds * 1000);
      return TRUE;
    }
  }
  return TRUE;
}

static gboolean is_known(const char *group, const char *key) {
  for (size_t i = 0; i < G_N_ELEMENTS(kSettings); i++)
    if (g_str_equal(kSettings[i].group, group) && g_str_equal(kSettings[i].key, key)) return TRUE;
  return FALSE;
}

// GLib's own messages quote the line, which may hold a password.
static gboolean load_file(GKeyFile *file, const char *path, GError **error) {
  size_t size;
  g_autofree char *text = disk_read(path, MAX_FILE_BYTES, &size);
  if (!text) {
    if (access(path, F_OK) < 0) return TRUE;
    return fault_set(error, FAULT_CONFIG, "Make it an ordinary file that you can read.",
                     "cannot read %s", path);
  }
  if (size && !g_key_file_load_from_data(file, text, size, G_KEY_FILE_NONE, NULL))
    return fault_set(error, FAULT_CONFIG, "Write `name = value` lines under [cache] or [remote].",
                     "%s is not an INI file", path);
  g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
  for (char **group = groups; *group; group++) {
    g_auto(GStrv) keys = g_key_file_get_keys(file, *group, NULL, NULL);
    for (char **key = keys; *key; key++) {
      if (!is_known(*group, *key))
        return fault_set(error, FAULT_CONFIG, "docs/cache.md lists the settings.",
                         "%s: there is no setting `%s` under [%s]", path, *key, *group);
    }
  }
  return TRUE;
}

Settings *settings_load(char **env, const char *cwd, GError **error) {
  g_autoptr(Settings) settings = g_new(Settings, 1);
  *settings = (Settings){.env = env,
                         .max_size = DEFAULT_MAX_SIZE,
                         .trusted_keys = strings_new(),
                         .timeout_ms = DEFAULT_TIMEOUT_MS};
  g_autofree char *folder = settings_user_folder(settings, "XDG_CONFIG_HOME", ".config");
  g_autofree char *path = folder ? g_build_filename(folder, "config.ini", NULL) : NULL;
  g_autoptr(GKeyFile) file = g_key_file_new();
  if (path && !load_file(file, path, error)) return NULL;

  for (size_t i = 0; i < G_N_ELEMENTS(kSettings); i++) {
    const char *variable = kSettings[i].variable;
    const char *value = settings_variable(settings, variable);
    if (value) {
      const char *base = cwd && *cwd == '/' ? cwd : "/";
      if (!assign(settings, i, value, base, variable, error)) return NULL;
      continue;
    }
    if (!g_key_file_has_group(file, kSettings[i].group)) continue;
    g_autofree char *from_file =
        g_key_file_get_value(file, kSettings[i].group, kSettings[i].key, NULL);
    g_autofree char *origin = g_strdup_printf("%s in %s", kSettings[i].key, path);
    if (!from_file) continue;
    g_strstrip(from_file);
    if (*from_file && !assign(settings, i, from_file, folder, origin, error)) return NULL;
  }
  return g_steal_pointer(&settings);
}

void settings_free(Settings *settings) {
  for (size_t i = 0; i < G_N_ELEMENTS(kSettings); i++) {
    Type type = kSettings[i].type;
    if (type == TEXT || type == PATH || type == LOCATION)
      g_free(*(char **)((char *)settings + kSettings[i].offset));
  }
  g_ptr_array_unref(settings->trusted_keys);
  g_free(settings);
}
