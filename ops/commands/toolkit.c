// The `toolkit` request, which `opkiln run` sends on a machine with no CUDA toolkit.
#include "ops/commands/handlers.h"

gboolean command_toolkit(G_GNUC_UNUSED const Caller *caller, Environment *environment, Reply *reply,
                         GError **error) {
  const Cuda *cuda = environment_cuda(environment, error);
  if (!cuda) return FALSE;
  json_object_set_new(reply->data, "include_dirs", wire_list(cuda->includes));
  json_object_set_new(reply->data, "library_dirs", wire_list(cuda->library_dirs));
  return TRUE;
}
