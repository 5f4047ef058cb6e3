#include "ops/compile/inspection.h"

SCHEMA_DEFINE(Printout, FIELD_TEXT(Printout, file), FIELD_TEXT(Printout, title),
              FIELD_TEXT(Printout, arch), FIELD_TEXT(Printout, text));
SCHEMA_DEFINE(Warning, FIELD_TEXT(Warning, file), FIELD_NUMBER(Warning, line),
              FIELD_TEXT(Warning, message));

Inspection *inspection_new(const Toolset *toolset, const TranslationUnit *unit,
                           InspectionSubject subject) {
  Inspection *inspection = g_new(Inspection, 1);
  *inspection =
      (Inspection){.toolset = toolset,
                   .unit = unit,
                   .subject = subject,
                   .printouts = g_ptr_array_new_with_free_func((GDestroyNotify)printout_free),
                   .warnings = g_ptr_array_new_with_free_func((GDestroyNotify)warning_free)};
  return inspection;
}

void inspection_free(Inspection *inspection) {
  if (!inspection) return;
  g_ptr_array_unref(inspection->printouts);
  g_ptr_array_unref(inspection->warnings);
  g_free(inspection);
}

void inspection_add(Inspection *inspection, const char *title, const char *arch, const char *text) {
  Printout *printout = printout_new();
  *printout = (Printout){.file = g_strdup(inspection->unit->skim->file->name),
                         .title = g_strdup(title),
                         .arch = g_strdup(arch),
                         .text = g_strdup(text)};
  g_ptr_array_add(inspection->printouts, printout);
}

void inspection_add_staged(Inspection *inspection, const GPtrArray *files) {
  EACH (const StagedFile, file, files) {
    g_autofree char *title = g_strconcat("staged copy ", file->path, NULL);
    inspection_add(inspection, title, NULL, file->text);
  }
}
