#include "ops/tensorflow/type_lists.h"

#include "ops/tensorflow/bridge_table.h"

gboolean type_lists_are_old(const Snapshot *snapshot, const Strings *notes) {
  gboolean old = FALSE;
  EACH (const char, note, notes) {
    old |= g_str_has_suffix(note, NO_STATUS_OK) || g_str_has_suffix(note, NO_CUDA_HELPERS) ||
           g_str_has_suffix(note, NO_PERSISTENT);
  }
  if (!old) return FALSE;
  gboolean listed = FALSE;
  EACH (const SourceFile, file, snapshot->files) {
    if (file->foreign) continue;
    if (strstr(file->bytes, "bfloat16") || strstr(file->bytes, "BFLOAT16")) return FALSE;
    listed |= strstr(file->bytes, "TF_CALL_GPU_") != NULL;
  }
  return listed;
}
