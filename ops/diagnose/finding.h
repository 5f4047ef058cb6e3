// What a check found.
#pragma once

#include "base/fault.h"
#include "base/schema.h"

#define REBUILD "Rebuild it for this TensorFlow and GPU: opkiln build SOURCES -o LIBRARY.so"

// The same, and what a build of the user's own must do.
#define REBUILD_WITH_FLAGS                                                                    \
  REBUILD                                                                                     \
  "\nOr delete the old .o and .so files and build in the environment that runs the op, with " \
  "tf.sysconfig.get_compile_flags() in place of any ABI or -std flag of your own, and "       \
  "tf.sysconfig.get_link_flags() after the objects."

// How an op names TensorFlow's stream.
#define OP_STREAM "context->eigen_device<Eigen::GpuDevice>().stream()"

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

// As `opkiln explain --json` prints it.
typedef struct {
  char *cause;  // its name in docs/troubleshooting.md, as "cxx-abi"
  Severity severity;
  char *message;
  char *fix;         // lines after the first are for builds that do not go through opkiln
  Strings *details;  // the evidence
  char *assumes;     // for pasted text: the installation that it was compared with, or NULL
  size_t at;         // for pasted text: the offset of what it explains; not printed
} Finding;
SCHEMA_DECLARE(Finding, finding)

// One Finding for each cause, in the order in which they were found.
typedef GPtrArray Findings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, g_ptr_array_unref)

Findings *findings_new(void);
// The finding for a cause, or NULL.
Finding *findings_get(const Findings *findings, const char *cause);
void findings_remove(Findings *findings, const char *cause);
// Every finding, as a terminal shows it.
void findings_print(const Findings *findings, GString *out);

// Adds an error and returns it. A cause that is there already keeps its message and fix.
Finding *finding_add(Findings *findings, const char *cause, const char *fix, const char *format,
                     ...) G_GNUC_PRINTF(4, 5);
// Puts a line ahead of its fix.
void finding_prefer(Finding *finding, const char *fix);
// Adds a line of evidence, while there are only a few.
void finding_detail(Finding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Its message, with its evidence on the lines below.
char *finding_describe(const Finding *finding);
