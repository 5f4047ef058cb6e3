// What the readers of all languages share: memory, limits, the disk, and text that is not known.
#pragma once

#include "base/files.h"
#include "ops/targets/targets.h"

// A value is text, and these bytes in it say what is not known of it.
#define UNKNOWN "\001"   // stands for text that only running the build would give
#define SUPPLIED "\002"  // likewise, but it describes TensorFlow or CUDA, which opkiln supplies
#define PERHAPS "\003"   // the word that holds it is there only under an undecided condition
#define MARKS UNKNOWN SUPPLIED PERHAPS
#define BLANKS " \t\n"
#define HIDDEN_SPACE "\016"  // as text_of_path writes one
#define UNDECIDED "under a condition that only running the build would decide"

typedef enum { NO, MAYBE, YES } Truth;  // in this order, MIN is "and" and MAX is "or"
static inline Truth truth_of(gboolean holds) { return holds ? YES : NO; }
static inline Truth truth_not(Truth truth) { return YES - truth; }

// A list that, like its items, lives as long as the Reader.
typedef GPtrArray Words;

// One reading of a build file, and of those that it leads to.
typedef struct {
  const char *root;
  gboolean gpu;
  BuildFiles *result;
  GPtrArray *targets;  // Target: those of this reading
  const char *start;   // the folder of the first file
  Strings *inputs;     // the files that were read
  const char *script;  // the place being read
  int line;
  int unsure;           // how many undecided conditions enclose that place
  int goal;             // 0, and one more for each goal of a Makefile after the default one
  Words *doubts;        // for every target from here on
  gboolean lost;        // something was not understood, so no target from here on is whole
  GHashTable *made;     // a file's path -> the Step that makes it
  Words *plain_flags;   // of compiler calls whose files are not plain
  gboolean compiles;    // whether anything was seen to be compiled
  gboolean exhausted;   // a limit was hit, so all evaluation stops
  size_t steps, bytes;  // spent so far
  int depth;
  GPtrArray *blocks, *lists, *tables;  // freed with the Reader
} Reader;

Reader *reader_new(const char *script, const char *root, gboolean gpu, BuildFiles *result);
// Hands its targets to the result.
void reader_finish(Reader *reader);
// Counts work. FALSE once a limit is hit.
gboolean reader_spend(Reader *reader, size_t steps);
// Goes one level of recursion down. If it returns TRUE, reader_leave must follow.
gboolean reader_enter(Reader *reader);
void reader_leave(Reader *reader);
void reader_doubt(Reader *reader, const char *phrase);
// Likewise, and the Reader is lost.
void reader_lose(Reader *reader, const char *phrase);
void *reader_alloc(Reader *reader, size_t size);
#define READER_NEW(reader, Type) ((Type *)reader_alloc(reader, sizeof(Type)))
// Keyed by text. It owns neither keys nor values.
GHashTable *reader_table(Reader *reader);
// `table` may be NULL.
GHashTable *table_copy(Reader *reader, GHashTable *table);
// Sorted.
Words *table_keys(Reader *reader, GHashTable *table);

// The absolute path on disk that a value names; NULL if the value or the folder is not known.
const char *reader_path(Reader *reader, const char *folder, const char *value);
// Whether `path`, which may be NULL, lies in the root and passes the test.
gboolean reader_finds(Reader *reader, const char *path, GFileTest test);
// Whether the path that a value names exists. Of what is outside the root, only CUDA is known.
Truth reader_exists(Reader *reader, const char *folder, const char *value, GFileTest test);
// Whether a script at `path`, which may be NULL, is followed when the one being read runs it.
gboolean reader_leads_to(const Reader *reader, const char *path);
// The text of a regular file in the root, without CR, BOM or control bytes; or NULL.
const char *reader_load(Reader *reader, const char *path);
// The sorted matches in the root, as values: relative if the pattern is. `**` is any folders.
Words *reader_glob(Reader *reader, const char *folder, const char *pattern);
// YES or NO for a switch that opkiln decides, such as WITH_GPU or BUILD_TESTS; else MAYBE.
Truth reader_switch(const Reader *reader, const char *name);
// An environment variable: NULL, but for those that lead to CUDA or TensorFlow or are switches.
const char *reader_environment(const Reader *reader, const char *name);

// Takes over allocated text.
const char *text_keep(Reader *reader, char *text);
const char *text_part(Reader *reader, const char *start, size_t length);
const char *text_printf(Reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Appends, within the limits.
void text_append(Reader *reader, GString *text, const char *more);
const char *text_replace(Reader *reader, const char *text, const char *old, const char *with);
static inline gboolean text_known(const char *text) { return !strpbrk(text, MARKS); }
// SUPPLIED for the result of code that mentions TensorFlow or CUDA, else UNKNOWN.
const char *text_computed_by(const char *code);
// Without blanks at its ends.
const char *text_stripped(Reader *reader, const char *text);
// Without PERHAPS.
const char *text_bare(Reader *reader, const char *text);
// With PERHAPS on each word, if the place being read is under an undecided condition.
const char *text_here(Reader *reader, const char *text);
// With PERHAPS on each word.
const char *text_perhaps(Reader *reader, const char *text);
// One value for "either of the two", whose words are separated by blanks. Each may be NULL.
const char *text_either(Reader *reader, const char *a, const char *b);
// `value`, or its opposite if the variable is a switch for CUDA that is set the wrong way.
const char *text_switched(const Reader *reader, const char *name, const char *value);
// The length of the identifier that `text` starts with, or 0.
size_t text_name_length(const char *text);
// What a list of CMake's holds after an assignment at the place being read. `old` may be NULL.
const char *text_assigned(Reader *reader, const char *old, const char *value);
Truth text_equal(const char *a, const char *b);
Truth text_filled(const char *text);
// A path as a value. Its spaces and such are hidden, so that no language splits it there.
const char *text_of_path(Reader *reader, const char *path);
// Undoes that.
const char *text_shown(Reader *reader, const char *text);
// The absolute path that a value names, as a value.
const char *text_absolute(Reader *reader, const char *folder, const char *value);
// What `dirname` prints.
const char *text_folder(Reader *reader, const char *path);

Words *list_new(Reader *reader);
Words *list_of(Reader *reader, const void *item);
void list_add(Reader *reader, Words *list, const void *item);
// Appends the items of `more`, which may be NULL, from the index `from` on.
void list_extend(Reader *reader, Words *list, const Words *more, guint from);
// A new list of those.
Words *list_from(Reader *reader, const Words *list, guint from);
// The non-empty parts of `text`, which may be NULL.
Words *list_split(Reader *reader, const char *text, const char *separators);
// Likewise at blanks and semicolons outside quotes. Quotes and backslashes are removed.
Words *list_split_flags(Reader *reader, const char *text);
const char *list_join(Reader *reader, const Words *list, guint from, const char *separator);
// One list for "either of the two": what they do not share is marked PERHAPS.
Words *list_either(Reader *reader, const Words *a, const Words *b);
// The item at `index`, or "".
static inline const char *list_at(const Words *list, guint index) {
  return list && index < list->len ? list->pdata[index] : "";
}
