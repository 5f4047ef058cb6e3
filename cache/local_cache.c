#include "cache/local_cache.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cache/digest.h"
#include "cache/disk.h"
#include "cache/record.h"

// Debian and Fedora give each user a group of their own, and a umask that lets it write.
static gboolean is_private_group(gid_t gid) {
  struct passwd user;
  struct passwd *found_user = NULL;
  struct group group;
  struct group *found_group = NULL;
  char user_buffer[4096];
  char group_buffer[4096];
  (void)getpwuid_r(geteuid(), &user, user_buffer, sizeof user_buffer, &found_user);
  (void)getgrgid_r(gid, &group, group_buffer, sizeof group_buffer, &found_group);
  return gid != 0 && found_user && found_group && user.pw_gid == gid &&
         g_str_equal(user.pw_name, group.gr_name) && !group.gr_mem[0];
}

static gboolean check_trust(const char *folder, GError **error) {
  static const char *const kParts[] = {"",
                                       STORE_FORMAT,
                                       STORE_FORMAT "/records",
                                       STORE_FORMAT "/blobs",
                                       STORE_FORMAT "/folders",
                                       STORE_FORMAT "/staging"};
  for (size_t i = 0; i < G_N_ELEMENTS(kParts); i++) {
    g_autofree char *path = g_build_filename(folder, kParts[i], NULL);
    struct stat info;
    if (stat(path, &info) < 0) continue;
    if (info.st_uid != geteuid() && info.st_uid != 0)
      return fault_set(error, FAULT_CACHE,
                       "Set OPKILN_CACHE_DIR to a folder of your own. To share builds between "
                       "users, name the common folder in OPKILN_REMOTE.",
                       "the cache folder %s belongs to another user, who could plant code in it",
                       path);
    if ((info.st_mode & S_IWOTH) || ((info.st_mode & S_IWGRP) && !is_private_group(info.st_gid))) {
      g_autofree char *quoted = g_shell_quote(folder);
      g_autofree char *fix = g_strdup_printf(
          "Run `chmod -R go-w %s`, or set OPKILN_CACHE_DIR to a folder of your own.", quoted);
      return fault_set(error, FAULT_CACHE, fix,
                       "other users can write to the cache folder %s, and could plant code in it",
                       path);
    }
  }
  return TRUE;
}

static gboolean forbids_programs(const char *folder) {
  struct statvfs info;
  return statvfs(folder, &info) == 0 && (info.f_flag & ST_NOEXEC);
}

static gboolean is_writable(const char *folder) {
  g_autofree char *root = g_build_filename(folder, STORE_FORMAT, NULL);
  return access(root, W_OK) == 0 || (errno == ENOENT && access(folder, W_OK) == 0);
}

static char *make_private_folder(const Settings *settings) {
  const char *parents[] = {g_environ_getenv(settings->env, "TMPDIR"), "/var/tmp", "/tmp"};
  for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
    if (!parents[i] || *parents[i] != '/' || forbids_programs(parents[i])) continue;
    g_autofree char *name = g_strdup_printf("opkiln-cache-%u", geteuid());
    g_autofree char *folder = g_canonicalize_filename(name, parents[i]);
    struct stat info;
    (void)mkdir(folder, 0700);
    if (lstat(folder, &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == geteuid() &&
        !(info.st_mode & 077) && is_writable(folder))
      return g_steal_pointer(&folder);
  }
  return NULL;
}

gboolean local_cache_open(LocalCache *cache, const Settings *settings, GError **error) {
  g_assert(!cache->store);
  const char *fix = "Set OPKILN_CACHE_DIR to a folder that you can write and run programs from.";
  gboolean chosen = settings->folder != NULL;
  if (chosen && !settings_check_folder(settings, &settings->folder, error)) return FALSE;
  g_autofree char *folder = chosen ? g_strdup(settings->folder)
                                   : settings_user_folder(settings, "XDG_CACHE_HOME", ".cache");
  gboolean exists = folder && g_file_test(folder, G_FILE_TEST_IS_DIR);
  if (folder && !exists) exists = g_mkdir_with_parents(folder, chosen ? 0755 : 0700) == 0;
  if (!exists && chosen)
    return fault_set(error, FAULT_CACHE, fix, "cannot make the cache folder %s: %s", folder,
                     g_strerror(errno));
  gboolean noexec = exists && forbids_programs(folder);
  if (noexec && chosen)
    return fault_set(error, FAULT_CACHE, fix,
                     "the cache folder %s is mounted noexec, so no library can load from it",
                     folder);
  if (exists && !noexec && !check_trust(folder, error)) return FALSE;
  if (exists && !noexec && is_writable(folder)) {
    cache->store = store_new(folder);
    return TRUE;
  }

  g_autofree char *why = !folder ? g_strdup("there is no home folder")
                                 : g_strdup_printf("the cache folder %s %s", folder,
                                                   noexec ? "is mounted noexec" : "is read-only");
  g_autofree char *fallback = make_private_folder(settings);
  if (!fallback && (!exists || noexec))
    return fault_set(error, FAULT_CACHE, fix, "%s, and no temporary folder can stand in", why);
  cache->store = store_new(fallback ? fallback : folder);
  if (!fallback) return TRUE;
  if (exists && !noexec) cache->read_only = store_new(folder);
  cache->note =
      g_strdup_printf("%s, so new builds go to %s; set OPKILN_CACHE_DIR to choose", why, fallback);
  return TRUE;
}

void local_cache_clear(LocalCache *cache) {
  g_clear_pointer(&cache->store, store_free);
  g_clear_pointer(&cache->read_only, store_free);
  g_clear_pointer(&cache->note, g_free);
}

char *local_cache_blob(const LocalCache *cache, const char *name) {
  char *path = cache->read_only ? store_blob(cache->read_only, name) : NULL;
  return path ? path : store_blob(cache->store, name);
}

json_t *local_cache_record(const LocalCache *cache, const char *key) {
  json_t *own = store_record(cache->store, key, TRUE);
  g_autoptr(json_t) read_only =
      cache->read_only ? store_record(cache->read_only, key, FALSE) : NULL;
  if (!own) return g_steal_pointer(&read_only);
  json_array_extend(json_object_get(own, "variants"), json_object_get(read_only, "variants"));
  return own;
}

static gboolean is_complete(const LocalCache *cache, const json_t *variant) {
  g_autoptr(Strings) names = strings_new();
  record_variant_blobs(variant, names);
  EACH (const char, name, names) {
    g_autofree char *path = local_cache_blob(cache, name);
    if (!path) return FALSE;
  }
  return TRUE;
}

json_t *local_cache_complete_record(const LocalCache *cache, const char *key) {
  g_autoptr(json_t) record = local_cache_record(cache, key);
  json_t *variants = json_object_get(record, "variants");
  for (size_t i = json_array_size(variants); i-- > 0;) {
    if (i >= RECORD_MAX_VARIANTS || !is_complete(cache, json_array_get(variants, i)))
      json_array_remove(variants, i);
  }
  return json_array_size(variants) ? g_steal_pointer(&record) : NULL;
}

json_t *local_cache_history(const LocalCache *cache, const char *key, const json_t *variant) {
  const char *history = wire_text(variant, "history");
  g_autoptr(json_t) record =
      history && digest_valid(history) ? local_cache_record(cache, history) : NULL;
  json_t *builds = json_object_get(record, "variants");
  for (size_t i = json_array_size(builds); i-- > 0;) {
    if (g_strcmp0(wire_text(json_array_get(builds, i), "id"), key) != 0)
      json_array_remove(builds, i);
  }
  return json_array_size(builds) ? g_steal_pointer(&record) : NULL;
}
