// The outside libraries that op projects use: their headers, what to link, and what installs them.
#pragma once

#include "ops/caller.h"

// Lists are words, as words_have reads them. A field that does not apply is NULL.
typedef struct {
  const char *headers;
  const char *owner;              // for people, as "OpenCV"
  const char *libraries;          // what a source with such a header links, as after -l
  const char *apt, *dnf, *conda;  // the package's names
  const char *pkg_config;         // its modules, where its headers are in a folder of their own
  const char *pip;                // the Python package that has the headers
  const char *in_site;            // their folders, below site-packages
  const char *wheel;              // for NVIDIA's: the wheel's name, without "nvidia-" and "-cu12"
  const char *add_ons;            // further libraries, which only some installations have
  const char *advice;             // the fix, where installing is none
} Package;

// The package that a header belongs to, or NULL.
const Package *package_of_header(const char *header);
// The package that has a library, named as after -l; or NULL.
const Package *package_of_library(const char *library);
// The command that installs it for this machine and Python, or its advice. `python` may be NULL.
// `cuda_major` is the framework's, or 0.
char *package_install_command(const Package *package, const Python *python, int cuda_major);
// "python -m pip install", for an interpreter that may be NULL.
char *package_pip_command(const Python *python);
