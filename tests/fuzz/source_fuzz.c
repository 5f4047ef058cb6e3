// Any bytes as a CUDA file: the lexer, the scanner, the bridges and every view.
#include <stdint.h>

#include "ops/source/bridges.h"
#include "ops/source/device_view.h"
#include "ops/source/host_view.h"
#include "ops/source/streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup((const char *)data, size);
  // Without slashes an #include cannot leave the folder, which does not exist.
  for (char *at = text; at && (at = strstr(at, "include")); at++)
    for (char *c = at; *c && *c != '\n'; c++) *c = (char)(*c == '/' ? '_' : *c);
  g_autoptr(Snapshot) snapshot = snapshot_new("/nonexistent");
  snapshot_generate(snapshot, "/nonexistent/op.cu", text ? text : "");
  g_autoptr(Unit) unit =
      unit_scan(snapshot, "/nonexistent/op.cu", &(UnitOptions){.gpu = TRUE}, NULL);
  if (!unit) return 0;
  Tokens *bridged = bridges_apply(unit, unit->tokens, NULL);
  g_array_unref(unit->tokens);
  unit->tokens = bridged;
  g_autoptr(Skeleton) skeleton = skeleton_new(unit);
  for (HostMode mode = HOST_FOR_GPU; mode <= HOST_FOR_NVCC; mode++)
    g_free(host_view_render(skeleton, mode, NULL));
  g_free(device_view_render(skeleton, NULL, "", NULL));
  g_ptr_array_unref(streams_default_places(unit));
  Enrolment *enrolment = enrolment_parse("_ZTSx", text, "op.cu", NULL);
  if (enrolment) enrolment_free(enrolment);
  return 0;
}
