// The `compiler` request, which a compiler shim of `opkiln run` sends.
#include "ops/commands/handlers.h"
#include "ops/shim/shim.h"

gboolean command_compiler(const Caller *caller, Environment *environment, Reply *reply,
                          GError **error) {
  ShimOutcome outcome =
      shim_handle(caller, environment, caller->options->arguments, reply->text, error);
  json_object_set_new(reply->data, "pass", json_boolean(outcome == SHIM_PASS));
  return outcome != SHIM_FAILED;
}
