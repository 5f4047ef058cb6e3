// The `compiler` request, which a compiler shim of `opkiln run` sends.
#include "ops/commands/handlers.h"
#include "ops/shim/shim.h"

gboolean command_compiler(const Caller *caller, Environment *environment, Reply *reply,
                          GError **error) {
  g_autoptr(Strings) command = strings_new();
  ShimReply answer = {.out = reply->text, .command = command};
  ShimOutcome outcome =
      shim_handle(caller, environment, caller->options->arguments, &answer, error);
  if (command->len) json_object_set_new(reply->data, "command", wire_list(command));
  if (answer.receipt) wire_put(reply->data, "receipt", answer.receipt);
  g_free(answer.receipt);
  json_object_set_new(reply->data, "pass", json_boolean(outcome == SHIM_PASS));
  return outcome != SHIM_FAILED;
}
