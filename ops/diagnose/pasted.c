#include "ops/diagnose/pasted.h"

#include "ops/diagnose/paste.h"
#include "ops/diagnose/symptom.h"

// Causes that a reader tells apart better than their row in kToolSymptoms does.
#define HAVE_READERS "missing-library missing-source"
// In a program's output, these words are more often about its data.
#define OF_BUILDS_ONLY "disk-error"

// Each cause of the tables is found once, by its first row that matches.
static void read_tables(Paste *paste, gboolean last_resort) {
  static const Symptom *const kTables[] = {kScriptSymptoms, kToolSymptoms, kRunSymptoms,
                                           kKernelSymptoms};
  g_autoptr(Findings) found = findings_new();
  for (size_t i = 0; i < G_N_ELEMENTS(kTables); i++)
    for (const Symptom *row = kTables[i]; row->cause; row++) {
      if (kTables[i] == kToolSymptoms && words_have(HAVE_READERS " " OF_BUILDS_ONLY, row->cause))
        continue;
      if (row->last_resort == last_resort) symptom_try(row, paste->flat, found);
    }
  while (found->len) g_ptr_array_add(paste->findings, g_ptr_array_steal_index(found, 0));
}

static int compare_offsets(const void *a, const void *b) {
  size_t one = (*(Finding *const *)a)->at, other = (*(Finding *const *)b)->at;
  return (one > other) - (one < other);
}

// Findings with one cause and one fix are one, whose evidence is that of them all.
static void merge(Findings *all, Findings *findings) {
  g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  gsize count;
  g_autofree Finding **each = (Finding **)g_ptr_array_steal(all, &count);
  for (gsize i = 0; i < count; i++) {
    g_autoptr(Finding) finding = each[i];
    g_autofree char *key = g_strconcat(finding->cause, " ", finding->fix, NULL);
    Finding *earlier = g_hash_table_lookup(kept, key);
    if (!earlier) {
      g_hash_table_insert(kept, g_steal_pointer(&key), finding);
      g_ptr_array_add(findings, g_steal_pointer(&finding));
      continue;
    }
    if (!g_str_equal(earlier->message, finding->message))
      finding_detail(earlier, "also: %s", finding->message);
    EACH (const char, detail, finding->details) finding_detail(earlier, "%s", detail);
  }
}

void pasted_explain(const Caller *caller, Environment *environment, const char *text,
                    Findings *findings) {
  g_autoptr(Paste) paste = paste_new(caller, environment, text);
  read_tables(paste, FALSE);
  paste_read_headers(paste);
  paste_read_sources(paste);
  paste_read_libraries(paste);
  paste_read_symbols(paste);
  paste_read_ops(paste);
  if (!paste->findings->len) read_tables(paste, TRUE);
  g_ptr_array_sort(paste->findings, compare_offsets);
  merge(paste->findings, findings);
}
