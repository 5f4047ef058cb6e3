#include "ops/diagnose/paste.h"

#include "base/pattern.h"

#define MAX_SIGHTINGS 200
#define NARROWEST_TERMINAL 60
#define WIDEST_TERMINAL 400

typedef struct {
  const char *pattern, *replacement;
} Rewrite;

// What terminals, notebooks, web pages and log collectors add.
static const Rewrite kWrappings[] = {
    {"\\r\\n?", "\n"},
    // Output inside a Python string: b'op.cc:1:2: error: \xe2\x80\x98x\xe2\x80\x99 ...\n'
    {"\\\\xe2\\\\x80\\\\x9[89]|\\\\u201[89]|\\\\'", "'"},
    {"(?<=[ .,:;'\")^~\\]]|directory)(?:\\\\r)?(?:\\\\[nt])+|\\\\n(?=[ /A-Z])|<br ?/?>", "\n"},
    {"(?:\x1b|\xef\xbf\xbd|\\^\\[|\\\\(?:x1b|033|u001b))\\[[0-9;]*[mK]|\\[[0-9;]+m(?:\\[K)?|\\[m\\["
     "K",
     ""},
    {"\x1b\\]8;;[^\\a\x1b]*(?:\\a|\x1b\\\\)|\xef\xbb\xbf|\xe2\x80\x8b", ""},
    {"\xc2\xa0|\xe2\x80\xaf|&nbsp;", " "},
    {"\xe2\x80[\x98-\x9a]|&#39;|&#x27;|\xc2\xab ?| ?\xc2\xbb", "'"},
    {"\xe2\x80[\x9c-\x9e]|&quot;", "\""},
    {"&lt;", "<"},
    {"&gt;", ">"},
    {"&amp;", "&"},
    {"\xef\xbc\x9a", ": "},
    // Markdown's \_ is one only outside a path of Windows.
    {"(?<!\\S)\\S*\\\\[^_\\s]\\S*(*SKIP)(*FAIL)|\\\\(?=_\\w)", ""},
    {"```\\w*$|```|(?<![\\w*])\\*\\*(?=[\\w/.])|(?<=[\\w.'])\\*\\*(?=\\s|$)", ""},
    // A frame of box characters.
    {"(?<=\\S) ?\xe2\x94\x82\\n\xe2\x94\x82 (?=\\S)", ""},
    {"\xe2\x94\x82", " "},
    // A quotation, pytest, Docker, Visual Studio, MPI, a CI log's time.
    {"^(?:[ \\t]*>(?!>>)|E {2,}|#\\d+ \\d+\\.\\d+ |\\d+>|\\[[\\d,]+\\]<std\\w+>:|"
     "\\d{4}-[\\d-]+T[\\d:.]+Z )+",
     ""},
    {NULL},
};

// GCC, the linker, the shell and the C library in other languages; then the layout.
static const Rewrite kWordings[] = {
    {"致命错误|嚴重錯誤|致命的エラー|치명적 오류|심각한 오류|erreur fatale ?|schwerwiegender "
     "Fehler|"
     "error fatal|erro fatal|errore fatale|фатальная ошибка|критическая ошибка|błąd krytyczny",
     "fatal error"},
    {"(?<=: )(?:错误|錯誤|エラー|오류|erreur ?|Fehler|erro|errore|ошибка|błąd)(?=:)", "error"},
    {"没有那个文件或目录|沒有此一檔案或目錄|そのようなファイルやディレクトリはありません|"
     "그런 파일이나 디렉터리가 없습니다|Aucun fichier ou dossier de ce (?:type|nom)|"
     "Datei oder Verzeichnis nicht gefunden|No existe el (?:archivo|fichero) o el directorio|"
     "Arquivo ou diretório (?:inexistente|não encontrado)|File o directory non esistente|"
     "Нет такого файла или каталога|Nie ma takiego pliku ani katalogu",
     "No such file or directory"},
    {"无法打开共享对象文件|無法開啟共用目的檔|共有オブジェクトファイルを開けません|"
     "Ne peut ouvrir le fichier d'objet partagé|Kann die Shared-Object-Datei nicht öffnen|"
     "no se puede abrir el (?:archivo|fichero) del objeto compartido|"
     "невозможно открыть разделяемый объектный файл",
     "cannot open shared object file"},
    {"(?:找不到|ne peut (?:pas )?trouver|no se puede encontrar|невозможно найти) ?(?=-l)",
     "cannot find "},
    {"(?<!\\S)(-l\\S+) (?:kann nicht gefunden werden|が見つかりません)", "cannot find \\1"},
    {"未找到命令|命令未找到|コマンドが見つかりません|commande introuvable|(?:Befehl|Kommando) "
     "nicht gefunden|"
     "orden no encontrada|команда не найдена",
     "command not found"},
    {"对'([^'\\n]+)'未定义的引用", "undefined reference to '\\1'"},
    {"référence indéfinie vers|[Nn]icht definierter Verweis auf|undefinierter Verweis auf|"
     "referencia a(?= [`'])",
     "undefined reference to"},
    {"未定义的符号|symbole (?:non défini|indéfini) ?", "undefined symbol"},
    {" ?在此作用域中尚未声明", " was not declared in this scope"},
    {" ?不是('[^'\\n]+')的成员", " is not a member of \\1"},
    {"段错误|Erreur de segmentation|Speicherzugriffsfehler", "Segmentation fault"},
    {"[ \\t]+", " "},
    // Retyped, or in Markdown's marks for code.
    {"(?i)\\bnvcc fatal|\\bfatal error|\\bundefined reference|\\bcannot open shared", "\\L\\0"},
    {"^ ?`(.*)` ?$", "\\1"},
    {" ?\\n[ \\n]*", "\n"},
    {"\\A[ \\n]+", ""},
    {"(?<=\\d:|\\d\\):)(?=(?:fatal )?error:)", " "},
    {"(?<=\\+\\+|gcc):error:(?=\\S)", ": error: "},
    {"(?<=\\S):(?=No such file|cannot open shared|undefined ?symbol)", ": "},
    {"(?i)\\bno such (?:a )?file", "No such file"},
    {"undefinedsymbol", "undefined symbol"},
    // A log that lost its newlines gets one before each place.
    {" (?=(?:In file included )?from \\S+:\\d+[:,])(?<!included )", "\n"},
    {" (?=[^\\s(]{1,400}(?::\\d+(?::\\d+)?|\\(\\d+\\)):\\s(?:(?:fatal |catastrophic "
     ")?error|warning|"
     "note|required))",
     "\n"},
    // One that was wrapped gets the word "error" back on its place's line.
    {"(\\d\\)?:)\\n((?:fatal )?error\\b)", "\\1 \\2"},
    {": fatal\\nerror", ": fatal error"},
    {"(: (?:fatal )?error:)\\n", "\\1 "},
    {NULL},
};

static void rewrite(char **text, const Rewrite *table) {
  for (const Rewrite *row = table; row->pattern; row++) {
    g_autofree char *before = *text;
    *text = pattern_replace(row->pattern, before, row->replacement);
  }
}

// A terminal breaks long lines at its width, within words too. Then no line is longer than that,
// and several have just that length. Of two that only happen to be equal, each is whole.
static char *unwrap(const char *text) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
  glong width = 0;
  int full = 0, torn = 0;
  for (char **line = lines; *line; line++) width = MAX(width, g_utf8_strlen(*line, -1));
  for (char **line = lines; *line && line[1]; line++) {
    if (g_utf8_strlen(*line, -1) != width) continue;
    full++;
    torn += *line[1] && text_common_length(*line, line[1]) < 4;
  }
  gboolean usual = width == 80 || width == 100 || width == 120;
  if (width < NARROWEST_TERMINAL || width > WIDEST_TERMINAL || torn < (usual ? 1 : 2) ||
      torn < full - 1)
    return g_strdup(text);
  // Wrapping at spaces leaves lines just short of the width as well.
  int short_of_it = 0;
  for (char **line = lines; *line; line++) {
    glong gap = width - g_utf8_strlen(*line, -1);
    short_of_it += gap > 0 && gap < 10;
  }
  if (short_of_it > full) return g_strdup(text);
  GString *out = g_string_new(NULL);
  for (char **line = lines; *line; line++) {
    g_string_append(out, *line);
    if (g_utf8_strlen(*line, -1) != width) g_string_append_c(out, '\n');
  }
  return g_string_free(out, FALSE);
}

static Origin find_origin(const Paste *paste) {
  const TensorFlow *tensorflow = environment_tensorflow(paste->environment, NULL);
  if (!tensorflow) return ORIGIN_ELSEWHERE;
  g_autofree char *site = g_path_get_dirname(tensorflow->folder);
  if (strstr(paste->flat, site)) return ORIGIN_HERE;
  return pattern_found("(?:site|dist)-packages[/\\\\]|\\b[A-Z]:\\\\|" ON_MACOS, paste->flat)
             ? ORIGIN_ELSEWHERE
             : ORIGIN_UNKNOWN;
}

Paste *paste_new(const Caller *caller, Environment *environment, const char *raw) {
  g_autofree char *plain = g_utf8_make_valid(raw, -1);
  rewrite(&plain, kWrappings);
  Paste *paste = g_new(Paste, 1);
  *paste = (Paste){.caller = caller,
                   .environment = environment,
                   .text = unwrap(plain),
                   .findings = findings_new()};
  rewrite(&paste->text, kWordings);
  paste->flat = g_strdelimit(g_strdup(paste->text), "\n", ' ');
  paste->origin = find_origin(paste);
  return paste;
}

void paste_free(Paste *paste) {
  g_free(paste->text);
  g_free(paste->flat);
  g_ptr_array_unref(paste->findings);
  g_free(paste);
}

static void sighting_free(void *data) {
  Sighting *sighting = data;
  for (size_t i = 0; i < G_N_ELEMENTS(sighting->group); i++) g_free(sighting->group[i]);
  g_free(sighting);
}

GPtrArray *paste_search(Paste *paste, const char *pattern) {
  GPtrArray *sightings = g_ptr_array_new_with_free_func(sighting_free);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_assert(regex);
  g_autoptr(GMatchInfo) match = NULL;
  g_autoptr(TextMap) seen = map_new();
  for (g_regex_match(regex, paste->flat, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    int start, end;
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_autofree char *whole = g_match_info_fetch(match, 0);
    if (map_has(seen, whole)) continue;
    map_put(seen, whole, NULL);
    if (sightings->len == MAX_SIGHTINGS) {
      paste_report(paste, start, "long-text",
                   "Mend the earlier errors, or pass a later part of the text.",
                   "only the first %d errors of a kind were read", MAX_SIGHTINGS)
          ->severity = SEVERITY_WARNING;
      break;
    }
    Sighting *sighting = g_new(Sighting, 1);
    *sighting = (Sighting){.at = start, .end = end};
    for (int i = 0; i < (int)G_N_ELEMENTS(sighting->group); i++)
      sighting->group[i] =
          i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : g_strdup("");
    g_ptr_array_add(sightings, sighting);
  }
  return sightings;
}

char *paste_before(const Paste *paste, size_t at, size_t most) {
  return g_strndup(paste->flat + at - MIN(at, most), MIN(at, most));
}

char *paste_after(const Paste *paste, size_t at, size_t most) {
  return g_strndup(paste->flat + at, strnlen(paste->flat + at, most));
}

Finding *paste_report(Paste *paste, size_t at, const char *cause, const char *fix,
                      const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(Findings) found = findings_new();
  Finding *finding = finding_add(found, cause, fix, "%s", message);
  paste_take(paste, at, found);
  return finding;
}

void paste_take(Paste *paste, size_t at, Findings *found) {
  while (found->len) {
    Finding *finding = g_ptr_array_steal_index(found, 0);
    finding->at = at;
    g_ptr_array_add(paste->findings, finding);
  }
}

const TensorFlow *paste_tensorflow(const Paste *paste) {
  return paste->origin == ORIGIN_ELSEWHERE ? NULL
                                           : environment_tensorflow(paste->environment, NULL);
}

void paste_assume(const Paste *paste, Findings *found) {
  if (paste->origin != ORIGIN_UNKNOWN) return;
  EACH (Finding, finding, found)
    finding->assumes = g_strdup_printf("TensorFlow %s", paste_tensorflow(paste)->version);
}
