#include "ops/diagnose/dependency.h"

#include "base/files.h"
#include "base/pattern.h"

#define MAX_LISTED 4
#define MAX_CALL_BYTES 3000
// Words of a path that say nothing of whose it is.
#define COMMON_WORDS                                                                              \
  "include src source third party 3rdparty thirdparty external extern deps vendor lib libs "      \
  "public "                                                                                       \
  "core common util utils base api cpp cuda gpu cpu ops kernels types config com org github git " \
  "archive download tensorflow google python build tools test tests main master detail"
// What opkiln supplies, or what only Bazel itself needs.
#define NEEDLESS                                                                        \
  "(?i)tensorflow$|rules?_|bazel|platforms|toolchain|eigen|absl|abseil|protobuf|(^|[_/" \
  "])cub($|_)|g(oogle)?test|benchmark"
#define URL "((?:https?://|git@)[^\\s\"'`)<>;]+)"
// FetchContent_Declare(name ...), http_archive(name = "name", ...)
#define CALL_START                                                                                 \
  "(?im)^[ \\t]*(?:FetchContent_Declare|ExternalProject_Add|CPMAddPackage|[\\w.]*(?:http_archive|" \
  "git_repository|git_override|archive_override))\\s*\\("
#define CALL_NAME "\\bname\\s*=\\s*[\"']([\\w.+-]+)|^\\s*(?:NAME\\s+)?([\\w.+-]+)\\s+[^\\s=]"
#define CALL_REMOTE "(?:\\bGIT_REPOSITORY\\s+|\\bremote\\s*=\\s*)[\"']?" URL
#define CALL_REVISION "(?:\\bGIT_TAG\\s+|\\b(?:commit|tag|branch)\\s*=\\s*)[\"']?(\\w[\\w./-]*)"
#define CLONE "(?m)^[^#\\n]*\\bgit clone[^\\n]*?[ \\t]" URL "(?:[ \\t]+([\\w.][\\w./-]*))?"

typedef struct {
  char *name;
  char *url;       // NULL where the script computes it
  char *revision;  // NULL for none
  gboolean git;    // the URL is a repository's, and not an archive's
  char *folder;    // where it belongs, or would be put; absolute
  char *place;     // the script and line that state it, as shown
  char *home;      // for a submodule, the folder of its .gitmodules
} Dependency;

static void dependency_free(void *data) {
  Dependency *dependency = data;
  g_free(dependency->name);
  g_free(dependency->url);
  g_free(dependency->revision);
  g_free(dependency->folder);
  g_free(dependency->place);
  g_free(dependency->home);
  g_free(dependency);
}

// The first group that matched, or NULL.
static char *capture(const char *pattern, const char *text) {
  g_auto(GStrv) groups = pattern_match(pattern, text);
  for (int i = 1; groups && groups[i]; i++)
    if (*groups[i]) return g_strdup(groups[i]);
  return NULL;
}

static gboolean is_empty(const char *folder) {
  g_autoptr(Strings) entries = files_glob(folder, "*");
  return !entries->len;
}

static void read_submodules(const char *path, GPtrArray *found) {
  g_autofree char *text = files_read(path, NULL, NULL);
  g_auto(GStrv) sections = g_strsplit(text ? text : "", "[submodule", -1);
  g_autofree char *home = g_path_get_dirname(path);
  for (char **section = sections; *section; section++) {
    g_autofree char *below = capture("(?m)^\\s*path\\s*=\\s*\"?([^\"\\r\\n]*[^\"\\s])", *section);
    g_autofree char *folder = below ? path_absolute(home, below) : NULL;
    if (!folder || !is_empty(folder)) continue;
    Dependency *submodule = g_new(Dependency, 1);
    *submodule = (Dependency){.name = g_steal_pointer(&below),
                              .url = capture("(?m)^\\s*url\\s*=\\s*\"?" URL, *section),
                              .git = TRUE,
                              .folder = g_steal_pointer(&folder),
                              .home = g_strdup(home)};
    g_ptr_array_add(found, submodule);
  }
}

static GPtrArray *empty_submodules(Surroundings *surroundings) {
  GPtrArray *found = g_ptr_array_new_with_free_func(dependency_free);
  const Strings *files = surroundings_files(surroundings);
  EACH (const char, path, files)
    if (g_str_equal(path_name(path), ".gitmodules")) read_submodules(path, found);
  return found;
}

// "name", of https://host/owner/name.git and of https://host/owner/name/archive/v1.zip.
static char *repository_name(const char *url) {
  return capture("([^/:]+?)(?:\\.git)?/?(?:$|/(?:-/)?(?:archive|releases)/)", url);
}

// Takes `download`, and keeps it if the project lacks it.
static void add_download(const Surroundings *surroundings, const char *script, int line,
                         Dependency *download, GPtrArray *found) {
  if (download->url && strpbrk(download->url, "${%")) g_clear_pointer(&download->url, g_free);
  if (download->name && !download->folder)
    download->folder = g_build_filename(surroundings->top, "third_party", download->name, NULL);
  gboolean wanted =
      download->name && !pattern_found(NEEDLESS, download->name) && is_empty(download->folder);
  EACH (const Dependency, other, found) wanted &= g_strcmp0(other->name, download->name) != 0;
  if (!wanted) {
    dependency_free(download);
    return;
  }
  g_autofree char *shown = surroundings_shown(surroundings, script);
  download->place = g_strdup_printf("%s:%d", shown, line);
  g_ptr_array_add(found, download);
}

// The text inside the brackets that open just before `start`.
static char *call_arguments(const char *start) {
  size_t length = 0;
  for (int depth = 1; start[length] && length < MAX_CALL_BYTES; length++) {
    depth += (start[length] == '(') - (start[length] == ')');
    if (!depth) break;
  }
  return g_strndup(start, length);
}

// Mirrors come first in a list, and are often incomplete.
static char *archive_url(const char *arguments) {
  char *url = capture("(?![^\\s\"']*mirror)(?<![\\w/])" URL, arguments);
  return url ? url : capture(URL, arguments);
}

static void read_calls(const Surroundings *surroundings, const char *script, const char *text,
                       GPtrArray *found) {
  for (const char *at = text;;) {
    g_auto(GStrv) start = pattern_match(CALL_START, at);
    if (!start) return;
    const char *call = strstr(at, start[0]);
    at = call + strlen(start[0]);
    g_autofree char *raw = call_arguments(at);
    g_autofree char *arguments = pattern_replace("(?m)(^|\\s)#.*", raw, "");
    Dependency *download = g_new(Dependency, 1);
    *download = (Dependency){.name = capture(CALL_NAME, arguments),
                             .url = capture(CALL_REMOTE, arguments),
                             .revision = capture(CALL_REVISION, arguments)};
    download->git = download->url != NULL;
    if (!download->git) download->url = archive_url(arguments);
    add_download(surroundings, script, surroundings_line_of(text, call), download, found);
  }
}

// A README also tells how to clone the project itself, whose folder may have a suffix: name-main.
static void read_clones(const Surroundings *surroundings, const char *script, const char *text,
                        GPtrArray *found) {
  for (const char *at = text;;) {
    g_auto(GStrv) clone = pattern_match(CLONE, at);
    if (!clone) return;
    const char *line = strstr(at, clone[0]);
    at = line + strlen(clone[0]);
    g_autofree char *name = repository_name(clone[1]);
    if (!name || g_ascii_strncasecmp(path_name(surroundings->top), name, strlen(name)) == 0)
      continue;
    Dependency *download = g_new(Dependency, 1);
    *download =
        (Dependency){.name = g_steal_pointer(&name), .url = g_strdup(clone[1]), .git = TRUE};
    add_download(surroundings, script, surroundings_line_of(text, line), download, found);
  }
}

static GPtrArray *missing_downloads(Surroundings *surroundings) {
  GPtrArray *found = g_ptr_array_new_with_free_func(dependency_free);
  const Strings *files = surroundings_files(surroundings);
  EACH (const char, path, files) {
    if (!surroundings_is_script(path_name(path)) || words_end(".py", path)) continue;
    g_autofree char *text = surroundings_read(path);
    if (!text) continue;
    read_calls(surroundings, path, text, found);
    if (strstr(text, "git clone")) read_clones(surroundings, path, text, found);
  }
  return found;
}

// The telling words of a path or a name, in small letters.
static Strings *telling_words(const char *text) {
  g_autofree char *lower = g_ascii_strdown(text, -1);
  g_autofree char *bare = pattern_replace("\\.(h|hh|hpp|hxx|cuh|inc|inl)$", lower, "");
  g_autofree char *spaced = pattern_replace("[^a-z0-9]+", bare, " ");
  g_autoptr(Strings) all = strings_split(spaced, " ");
  Strings *words = strings_new();
  EACH (const char, word, all)
    if (strlen(word) >= 3 && !words_have(COMMON_WORDS, word)) strings_add_once(words, word);
  return words;
}

// How many words of `name` the dependency's name and URL have. A word may go on: icu4c, LBFGSpp.
static int likeness(const Dependency *dependency, const char *name) {
  g_autofree char *owner_and_name =
      dependency->url ? capture("^(?:\\w+://[^/]+/|[^:]+:)([^/]+/?[^/]*)", dependency->url) : NULL;
  g_autofree char *text = g_strconcat(dependency->name, " ", owner_and_name, NULL);
  g_autoptr(Strings) own = telling_words(text);
  g_autoptr(Strings) wanted = telling_words(name);
  int score = 0;
  EACH (const char, word, wanted) {
    gboolean found = FALSE;
    EACH (const char, other, own)
      found |= g_str_has_prefix(word, other) || g_str_has_prefix(other, word);
    score += found;
  }
  // "../extern/name/x.h" leads right into it.
  g_autofree char *inside = g_strconcat(path_name(dependency->folder), "/", NULL);
  const char *at = strstr(name, inside);
  return score + (at && (at == name || at[-1] == '/'));
}

static const Dependency *likeliest(const GPtrArray *dependencies, const char *name) {
  const Dependency *best = NULL;
  int best_score = 0;
  EACH (const Dependency, dependency, dependencies) {
    int score = likeness(dependency, name);
    if (score <= best_score) continue;
    best = dependency;
    best_score = score;
  }
  return best;
}

static char *quoted(const char *word) {
  g_autoptr(Strings) words = strings_new();
  strings_add(words, word);
  return strings_quote(words);
}

static char *fetch_command(const Surroundings *surroundings, const Dependency *dependency) {
  g_autofree char *folder = surroundings_quoted(surroundings, dependency->folder);
  if (!dependency->url) return g_strdup_printf("Download %s into %s.", dependency->name, folder);
  g_autofree char *url = quoted(dependency->url);
  if (dependency->git && dependency->revision)
    return g_strdup_printf("git clone %s %s && git -C %s checkout %s", url, folder, folder,
                           dependency->revision);
  if (dependency->git) return g_strdup_printf("git clone --recursive %s %s", url, folder);
  if (g_str_has_suffix(dependency->url, ".zip"))
    return g_strdup_printf("mkdir -p %s && curl -fL -o %s.zip %s && unzip -q %s.zip -d %s", folder,
                           folder, url, folder, folder);
  const char *unpack = words_end(".xz", dependency->url)    ? "J"
                       : words_end(".bz2", dependency->url) ? "j"
                                                            : "z";
  return g_strdup_printf("mkdir -p %s && curl -fL %s | tar -x%s -C %s", folder, url, unpack,
                         folder);
}

// A copy without .git, such as a ZIP download, does not record the commits of its submodules.
static char *submodule_fix(const Surroundings *surroundings, const GPtrArray *submodules,
                           const Dependency *first) {
  g_autofree char *home = surroundings_quoted(surroundings, first->home);
  if (files_exist(first->home, ".git"))
    return g_strdup_printf("git -C %s submodule update --init --recursive", home);
  g_autoptr(Strings) lines = strings_new();
  g_ptr_array_add(lines, fetch_command(surroundings, first));
  strings_printf(lines,
                 "This copy of the project has no .git, so that takes the submodule's newest "
                 "commit. Cloning the project with `git clone --recursive` gets the right one%s.",
                 submodules->len > 1 ? ", and its other submodules" : "");
  return strings_join(lines, "\n");
}

gboolean dependency_explain_submodule(Surroundings *surroundings, const char *name,
                                      const char *absence, Findings *findings) {
  g_autoptr(GPtrArray) submodules = empty_submodules(surroundings);
  const Dependency *submodule = likeliest(submodules, name);
  if (!submodule) return FALSE;
  g_autofree char *fix = submodule_fix(surroundings, submodules, submodule);
  finding_add(findings, "missing-submodule", fix, "%s, and the git submodule %s is empty", absence,
              submodule->name);
  return TRUE;
}

gboolean dependency_explain_download(Surroundings *surroundings, const char *name,
                                     const char *absence, Findings *findings) {
  g_autoptr(GPtrArray) downloads = missing_downloads(surroundings);
  const Dependency *download = likeliest(downloads, name);
  if (!download) return FALSE;
  g_autofree char *fix = fetch_command(surroundings, download);
  finding_add(findings, "missing-download", fix,
              "%s; the project downloads %s (%s), and opkiln downloads nothing", absence,
              download->name, download->place);
  return TRUE;
}

gboolean dependency_explain_any(Surroundings *surroundings, const char *absence,
                                const char *otherwise, Findings *findings) {
  g_autoptr(GPtrArray) submodules = empty_submodules(surroundings);
  g_autoptr(GPtrArray) downloads = submodules->len ? NULL : missing_downloads(surroundings);
  g_autoptr(Strings) names = strings_new();
  EACH (const Dependency, submodule, submodules) strings_add(names, submodule->name);
  EACH (const Dependency, download, downloads)
    strings_printf(names, "%s (%s)", download->name, download->place);
  if (!names->len) return FALSE;
  strings_abridge(names, MAX_LISTED);
  g_autofree char *list = strings_join(names, ", ");
  g_autoptr(Strings) lines = strings_new();
  if (submodules->len)
    g_ptr_array_add(lines, submodule_fix(surroundings, submodules, submodules->pdata[0]));
  EACH (const Dependency, download, downloads)
    if (lines->len < MAX_LISTED) g_ptr_array_add(lines, fetch_command(surroundings, download));
  strings_printf(lines, "Otherwise: %s", otherwise);
  g_autofree char *fix = strings_join(lines, "\n");
  if (submodules->len)
    finding_add(findings, "missing-submodule", fix,
                "%s; it may be in a git submodule that is empty: %s", absence, list);
  else
    finding_add(findings, "missing-download", fix,
                "%s; it may be in what the project downloads: %s", absence, list);
  return TRUE;
}
