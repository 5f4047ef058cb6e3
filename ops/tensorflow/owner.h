// Says whose a name is at one place of a source: the project's, or a library's.
#pragma once

#include "ops/tensorflow/declarations.h"

typedef enum {
  OWNER_LIBRARY,  // no declaration of the project's can be meant
  OWNER_UNSURE,
  OWNER_PROJECT,
} Owner;

// A name in a source's text. The text and the source's skim share their tokens' `text` pointers.
typedef struct {
  Declarations *declarations;  // of the skim
  const Tokens *text;          // where the name stands
  int at;                      // the name's last part
  gboolean overloads;  // the project's global functions and macros of this name do not count
} Mention;

Owner owner_of(const Mention *mention);
// Whether a name of TensorFlow's can be meant: it is qualified so, or that namespace is open.
gboolean owner_sees_tensorflow(const Mention *mention);
// The innermost scope around the mention; NULL where the skim has it in no one scope.
const Scope *owner_scope(const Mention *mention);
// Whether `scope` is a class that derives from one of a library's `classes`, or a method of one.
gboolean owner_derives_from(Declarations *declarations, const Scope *scope, const char *classes);
// Whether the mention is outside every named namespace, class and function.
gboolean owner_is_at_file_scope(const Mention *mention);
// Whether the name is that of an object whose class is the project's and derives from nothing, or
// is one of `classes`. Where the name is declared hundreds of times, it says no.
gboolean owner_is_plain_object(const Mention *mention, const char *classes);
// Whether the project has a namespace or an enumeration of this name.
gboolean owner_has_namespace_or_enum(const Mention *mention);
// Whether the project has a class of this name, and no alias.
gboolean owner_has_only_classes(const Mention *mention);
