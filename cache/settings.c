#include "cache/settings.h"

#include <pwd.h>
#include <unistd.h>

#include "base/pattern.h"
#include "base/secrets.h"
#include "cache/disk.h"

#define DEFAULT_MAX_SIZE ((gint64)5 << 30)
#define DEFAULT_TIMEOUT_MS 5000
#define MAX_FILE_BYTES (1 << 20)

typedef enum { TEXT, SECRET, PATH, PATHS, LOCATION, SIZE, SECONDS } Type;

#define AT(field) offsetof(Settings, field)

// tests/e2e/test_secrets.py reads this table, and tries credentials in every row.
static const struct {
  const char *variables;  // in the environment, separated by spaces; the first that is set counts
  Type type;              // how its text is read
  size_t offset;          // of its field in Settings
  const char *group;      // the section of config.ini; NULL where it has no place there
  const char *key;        // in that section
} kSettings[] = {
    {"OPKILN_CACHE_DIR", PATH, AT(folder), "cache", "folder"},
    {"OPKILN_MAX_SIZE", SIZE, AT(max_size), "cache", "max_size"},
    {"OPKILN_REMOTE", LOCATION, AT(remote), "remote", "url"},
    {"OPKILN_SIGNING_KEY", PATH, AT(signing_key), "remote", "signing_key"},
    {"OPKILN_TRUSTED_KEYS", PATHS, AT(trusted_keys), "remote", "trusted_keys"},
    {"OPKILN_REMOTE_TOKEN", SECRET, AT(token), "remote", "token"},
    {"OPKILN_REMOTE_USER", TEXT, AT(user), "remote", "user"},
    {"OPKILN_REMOTE_PASSWORD", SECRET, AT(password), "remote", "password"},
    {"OPKILN_REMOTE_CA_FILE", PATH, AT(ca_file), "remote", "ca_file"},
    {"OPKILN_REMOTE_TIMEOUT", SECONDS, AT(timeout_ms), "remote", "timeout"},
    {"AWS_ENDPOINT_URL_S3 AWS_ENDPOINT_URL", TEXT, AT(endpoint), "remote", "endpoint"},
    {"AWS_REGION AWS_DEFAULT_REGION", TEXT, AT(region)},
    {"AWS_ACCESS_KEY_ID", SECRET, AT(key_id)},
    {"AWS_SECRET_ACCESS_KEY", SECRET, AT(secret)},
    {"AWS_SESSION_TOKEN", SECRET, AT(session)},
    {"AWS_CA_BUNDLE", PATH, AT(s3_ca_file)},
    {"CURL_CA_BUNDLE SSL_CERT_FILE", PATH, AT(common_ca_file)},
    {"SSL_CERT_DIR", TEXT, AT(ca_folder)},
    {"https_proxy HTTPS_PROXY all_proxy ALL_PROXY", TEXT, AT(https_proxy)},
    {"http_proxy all_proxy ALL_PROXY", TEXT, AT(http_proxy)},
    {"no_proxy NO_PROXY", TEXT, AT(no_proxy)},
};

#define SETTING_COUNT G_N_ELEMENTS(kSettings)

// One for each row of kSettings. All is NULL where it is unset.
typedef struct Given {
  char *text;          // as it was written
  char *origin;        // see settings_origin
  gboolean from_file;  // so a relative path starts at the file's folder
} Given;

static const char *variable_value(const Settings *settings, const char *name) {
  const char *value = g_environ_getenv(settings->env, name);
  return value && *value ? value : NULL;
}

static char *home_folder(const Settings *settings) {
  const char *home = variable_value(settings, "HOME");
  if (home) return *home == '/' ? g_strdup(home) : NULL;
  struct passwd entry;
  struct passwd *found = NULL;
  char buffer[4096];
  (void)getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found);
  return found && *found->pw_dir == '/' ? g_strdup(found->pw_dir) : NULL;
}

char *settings_user_folder(const Settings *settings, const char *variable, const char *fallback) {
  const char *chosen = variable_value(settings, variable);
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

// `base` is the folder that relative paths start from. Returns NULL, or else what the value should
// have been: a constant, so that no type of setting can repeat its value.
static const char *assign(Settings *settings, size_t row, const char *base) {
  const char *value = settings->given[row].text;
  void *field = (char *)settings + kSettings[row].offset;
  switch (kSettings[row].type) {
    case TEXT:
    case SECRET: *(char **)field = g_strdup(value); return NULL;
    case PATH: *(char **)field = resolve(settings, base, value); return NULL;
    case LOCATION:
      if (g_str_has_prefix(value, "file://")) value += strlen("file://");
      if (!g_str_equal(value, "off"))
        *(char **)field = strstr(value, "://") ? g_strdup(value) : resolve(settings, base, value);
      return NULL;
    case PATHS: {
      g_autoptr(Strings) paths = strings_split(value, ":");
      EACH (const char, path, paths)
        g_ptr_array_add(*(Strings **)field, resolve(settings, base, path));
      return NULL;
    }
    case SIZE:
      *(gint64 *)field = settings_parse_size(value);
      return *(gint64 *)field > 0 ? NULL : "a size above zero, such as 500M or 20G";
    case SECONDS: {
      char *rest;
      double seconds = g_ascii_strtod(value, &rest);
      gboolean ok = !*rest && seconds >= 0.01 && seconds <= 3600;
      if (!ok) return "a number of seconds from 0.01 to 3600";
      *(gint64 *)field = (gint64)(seconds * 1000);
      return NULL;
    }
  }
  return NULL;
}

// Takes `origin`. An empty text unsets.
static void give(Given *given, const char *text, char *origin, gboolean from_file) {
  g_free(given->text);
  g_free(given->origin);
  *given = (Given){.text = *text ? g_strdup(text) : NULL, .origin = origin, .from_file = from_file};
}

// Reads `name = value`, where the section `group` has such a setting.
static gboolean read_line(Settings *settings, const char *path, const char *group, char *line) {
  char *equals = strchr(line, '=');
  if (!equals || !group) return FALSE;
  *equals = '\0';
  g_strchomp(line);
  for (size_t i = 0; i < SETTING_COUNT; i++) {
    if (g_strcmp0(kSettings[i].group, group) != 0 || !g_str_equal(kSettings[i].key, line)) continue;
    char *origin = g_strdup_printf("%s in %s", kSettings[i].key, path);
    give(&settings->given[i], g_strstrip(equals + 1), origin, TRUE);
    return TRUE;
  }
  return FALSE;
}

// No part of the line is quoted: the last line of a pasted key reads as a setting's name and an
// `=`.
static gboolean refuse_line(const char *path, int number, GError **error) {
  g_autoptr(GString) fix = g_string_new("Write one `name = value` on each line. The names are");
  const char *group = "";
  for (size_t i = 0; i < SETTING_COUNT; i++) {
    if (!kSettings[i].group) continue;
    if (g_str_equal(group, kSettings[i].group))
      g_string_append_c(fix, ',');
    else
      g_string_append_printf(fix, "%s under [%s]:", *group ? ";" : ",", kSettings[i].group);
    g_string_append_printf(fix, " %s", kSettings[i].key);
    group = kSettings[i].group;
  }
  g_string_append_c(fix, '.');
  return fault_set(error, FAULT_CONFIG, fix->str, "%s:%d: there is no such setting", path, number);
}

// GKeyFile cannot say which line is wrong without quoting it.
static gboolean read_file(Settings *settings, const char *path, GError **error) {
  size_t size;
  g_autofree char *text = disk_read(path, MAX_FILE_BYTES, &size);
  if (!text && access(path, F_OK) < 0) return TRUE;
  if (!text || strlen(text) != size)
    return fault_set(error, FAULT_CONFIG, "Make it an ordinary UTF-8 text file that you can read.",
                     "cannot read %s", path);
  g_auto(GStrv) lines =
      g_strsplit(text + (g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0), "\n", -1);
  const char *group = NULL;
  for (int i = 0; lines[i]; i++) {
    char *line = g_strstrip(lines[i]);
    if (!*line || *line == '#' || *line == ';') continue;
    if (*line == '[' && g_str_has_suffix(line, "]")) {
      line[strlen(line) - 1] = '\0';
      group = line + 1;
    } else if (!read_line(settings, path, group, line)) {
      return refuse_line(path, i + 1, error);
    }
  }
  return TRUE;
}

static void read_environment(Settings *settings, size_t row) {
  g_autoptr(Strings) names = strings_split(kSettings[row].variables, " ");
  EACH (const char, name, names) {
    const char *value = variable_value(settings, name);
    if (!value) continue;
    give(&settings->given[row], value, g_strdup(name), FALSE);
    return;
  }
}

Settings *settings_load(char **env, const char *cwd, GError **error) {
  g_autoptr(Settings) settings = g_new(Settings, 1);
  *settings = (Settings){.env = env,
                         .max_size = DEFAULT_MAX_SIZE,
                         .trusted_keys = strings_new(),
                         .timeout_ms = DEFAULT_TIMEOUT_MS,
                         .given = g_new0(Given, SETTING_COUNT)};
  g_autofree char *folder = settings_user_folder(settings, "XDG_CONFIG_HOME", ".config");
  g_autofree char *path = folder ? g_build_filename(folder, "config.ini", NULL) : NULL;
  if (path && !read_file(settings, path, error)) return NULL;
  if (!cwd || *cwd != '/') cwd = "/";

  for (size_t i = 0; i < SETTING_COUNT; i++) {
    read_environment(settings, i);
    const Given *given = &settings->given[i];
    const char *wanted = given->text ? assign(settings, i, given->from_file ? folder : cwd) : NULL;
    if (!wanted) continue;
    fault_set(error, FAULT_CONFIG, "Correct it, or leave it unset for the default.", "%s is not %s",
              given->origin, wanted);
    return NULL;
  }
  return g_steal_pointer(&settings);
}

static gboolean is_number(size_t row) {
  return kSettings[row].type == SIZE || kSettings[row].type == SECONDS;
}

void settings_free(Settings *settings) {
  for (size_t i = 0; i < SETTING_COUNT; i++) {
    if (!is_number(i) && kSettings[i].type != PATHS)
      g_free(*(char **)((char *)settings + kSettings[i].offset));
    give(&settings->given[i], "", NULL, FALSE);
  }
  g_ptr_array_unref(settings->trusted_keys);
  g_free(settings->given);
  g_free(settings);
}

static const Given *given_for(const Settings *settings, const void *field) {
  for (size_t i = 0; i < SETTING_COUNT; i++)
    if ((const char *)settings + kSettings[i].offset == field) return &settings->given[i];
  g_assert_not_reached();
}

const char *settings_origin(const Settings *settings, const void *field) {
  return given_for(settings, field)->origin;
}

gboolean settings_look_secret(const Settings *settings, const void *field) {
  const char *text = given_for(settings, field)->text;
  if (!text) return FALSE;
  for (size_t i = 0; i < SETTING_COUNT; i++)
    if (kSettings[i].type == SECRET && g_strcmp0(settings->given[i].text, text) == 0) return TRUE;
  return secrets_resemble(g_str_has_prefix(text, "file://") ? text + strlen("file://") : text);
}

gboolean settings_check_folder(const Settings *settings, char *const *field, GError **error) {
  if (g_file_test(*field, G_FILE_TEST_IS_DIR) || !settings_look_secret(settings, field))
    return TRUE;
  return fault_set(error, FAULT_CONFIG,
                   "Correct it. If it really is the name of a folder, make that folder first.",
                   "%s names no folder, and looks like a credential",
                   settings_origin(settings, field));
}

Strings *settings_values(const Settings *settings) {
  Strings *values = strings_new();
  for (size_t i = 0; i < SETTING_COUNT; i++) {
    const char *text = settings->given[i].text;
    if (!text || is_number(i)) continue;
    strings_add(values, text);
    g_auto(GStrv) login = pattern_match("^(?:[^:/]*://)?([^:]*):?(.*)@", text);
    for (int part = 1; login && part <= 2; part++) {
      strings_add(values, login[part]);
      char *plain = g_uri_unescape_string(login[part], NULL);
      if (plain) g_ptr_array_add(values, plain);
    }
  }
  return values;
}
