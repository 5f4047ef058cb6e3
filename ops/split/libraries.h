// What the splitter is told of the libraries that a file may use.
#pragma once

#include "base/text.h"

typedef struct {
  // The header that a view includes in place of a system header; NULL for none.
  const char *(*header_for_host)(const char *header);
  const char *(*header_for_device)(const char *header);
  // A header that the host view includes ahead of that one; NULL for none.
  const char *(*header_ahead)(const char *header);
  // Whether the device has all the functions that a system header gives to device code.
  gboolean (*is_known_header)(const char *header);
  // Whether a namespace is empty on the host, and whether a type is one of such a namespace.
  gboolean (*is_device_namespace)(const char *name);
  gboolean (*is_device_type)(const char *name);
  // Whether the host's C library has a function of that name.
  gboolean (*is_c_function)(const char *name);
  // Adds the macros that the device headers want for a name. `before` is X for `X :: name`,
  // "#define" for a macro's name, else the previous token.
  void (*choose_features)(const char *before, const char *name, Strings *features);
  // One more such macro, for a view in which a kernel's type or the user's own code, as against the
  // framework's, has one of `own_names`.
  const char *own_feature;
  const char *own_names;
  // And one for a view in which the user's code asks what can be done with a type.
  const char *traits_feature;
  // As words_have reads them: namespaces that hold nothing for the device, so that a
  // using-directive for one can go.
  const char *host_namespaces;
  // Likewise: the functions of std that nvcc lets a kernel call, and that the device does
  // not declare exactly where nvcc's headers do.
  const char *absent_std_functions;
  // Likewise: functions that the device's headers rename by a macro, which the user's #undef
  // spares.
  const char *renamed_functions;
} Libraries;
