// `opkiln run`: a command with the Python hooks and the compiler shims turned on.
#pragma once

// Replaces this process with the command, so signals and the exit status are the command's own.
// argv[0] is the verb. Returns an exit status only where the command was not started.
int run_main(int argc, char **argv);
// Becomes `command`, with the shims and the hooks in place. Returns an exit status where it cannot.
int run_exec(char **command);
