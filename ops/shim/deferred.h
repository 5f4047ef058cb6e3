// A deferred object: what `-c` leaves in place of an object, so that the link builds the whole
// library at once. It is a linker script that stops any other linker with advice, and its comment
// holds the JSON of a DeferredObject.
#pragma once

#include "ops/compile/spec.h"

typedef struct {
  LibrarySpec *spec;    // with the one source, or with none after a device link
  gboolean tensorflow;  // whether the source includes TensorFlow's op headers
  Strings *corrected;   // the stale flags that were dropped
  char *cwd;            // of the call
  Strings *argv;        // the real compiler's call, without its -o
  gboolean refused;     // whether the real compiler is known to reject that call
  gboolean real;        // whether it describes an object that the real compiler made; see journal.h
  char *file;           // set by deferred_gather: the object or archive that it was found in
  char *member;         // likewise: its name in that archive, or NULL
} DeferredObject;
SCHEMA_DECLARE(DeferredObject, deferred)

char *deferred_text(const DeferredObject *object);
// NULL where the bytes are no deferred object.
DeferredObject *deferred_parse(const char *bytes, size_t size);

// Where deferred_gather puts what it finds.
typedef struct {
  GPtrArray *objects;  // DeferredObject
  // May be NULL, or gives the description of a real object whose source is to take its place.
  DeferredObject *(*recall)(const char *bytes, size_t size, void *data);
  void *data;  // passed to `recall`
} Gathering;

// Gathers those in an object file or an archive. Returns whether the file also holds something
// else, which the linker must see.
gboolean deferred_gather(const char *path, const Gathering *gathering);
