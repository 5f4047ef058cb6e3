// One function for each command, in the file of its name.
#pragma once

#include "ops/tensorflow/environment.h"

// What a command answers.
typedef struct {
  GString *text;     // for standard output
  json_t *data;      // an object, for --json
  int status;        // the command's exit status
  gboolean partial;  // `data` holds even though the command fails
} Reply;

// Fills in `reply`, which starts empty, or fails with a FAULT.
typedef gboolean Handler(const Caller *caller, Environment *environment, Reply *reply,
                         GError **error);

Handler command_build, command_compiler, command_doctor, command_explain, command_init,
    command_locate, command_show, command_toolkit, command_warm, command_why;
