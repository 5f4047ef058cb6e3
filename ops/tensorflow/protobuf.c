#include "ops/tensorflow/protobuf.h"

#include <stdlib.h>

#include "base/files.h"
#include "base/pattern.h"

// A field's first byte is its number times 8, plus its wire type.
enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_MASK = 7 };
// Those of FileDescriptorProto. A FileDescriptorSet's files have TAG_NAME's number.
enum { TAG_NAME = 0x0a, TAG_PACKAGE = 0x12, TAG_DEPENDENCY = 0x1a };

static int number_in(const char *pattern, const char *text) {
  g_auto(GStrv) match = text ? pattern_match(pattern, text) : NULL;
  return match ? (int)strtol(match[1], NULL, 10) : 0;
}

int protobuf_release(const TensorFlow *tensorflow) {
  EACH (const char, folder, tensorflow->includes) {
    g_autofree char *path = g_build_filename(folder, PROTOBUF_FOLDER "stubs/common.h", NULL);
    g_autofree char *text = files_read(path, NULL, NULL);
    if (text) return number_in("#define GOOGLE_PROTOBUF_VERSION (\\d{7,9})", text);
  }
  return 0;
}

char *protobuf_release_name(int release) {
  return g_strdup_printf("%d.%d.%d", release / 1000000, release / 1000 % 1000, release % 1000);
}

// "libprotoc 3.21.9", and from release 22 on "libprotoc 31.1", without the major number.
gboolean protobuf_is_protoc_of(const char *printed, int release) {
  g_auto(GStrv) match = pattern_match("^libprotoc ([0-9.]+)\\s*$", printed);
  g_autofree char *name = protobuf_release_name(release);
  return match && (g_str_equal(match[1], name) || g_str_equal(match[1], strchr(name, '.') + 1));
}

int protobuf_misfit(const char *text, int release) {
  int exact = number_in("#if PROTOBUF_VERSION != (\\d{7,9})", text);
  if (exact) return exact == release ? 0 : exact;
  // Before release 26, a header accepted every patch of its own minor release.
  int maker = number_in("#if (\\d{7,9}) < (?:GOOGLE_)?PROTOBUF_MIN_PROTOC_VERSION", text);
  return maker / 1000 == release / 1000 ? 0 : maker;
}

static void add_varint(GByteArray *bytes, gsize value) {
  do {
    guint8 byte = (value & 0x7f) | (value > 0x7f ? 0x80 : 0);
    g_byte_array_append(bytes, &byte, 1);
    value >>= 7;
  } while (value);
}

static void add_field(GByteArray *bytes, guint8 tag, const void *value, gsize size) {
  add_varint(bytes, tag);
  add_varint(bytes, size);
  g_byte_array_append(bytes, value, (guint)size);
}

// The place after the varint at `at`, or NULL.
static const guint8 *read_varint(const guint8 *at, const guint8 *end, gsize *value) {
  *value = 0;
  for (int shift = 0; at < end && shift < 35; shift += 7, at++) {
    *value |= (gsize)(*at & 0x7f) << shift;
    if (!(*at & 0x80)) return at + 1;
  }
  return NULL;
}

// Generated code holds a file's descriptor as a C string, with its fields in order. Returns its
// size and adds its imports, or returns 0 where the bytes at `start` are something else.
static gsize read_descriptor(const guint8 *start, const guint8 *end, Strings *imports) {
  g_autoptr(Strings) found = strings_new();
  const guint8 *at = start;
  for (guint8 last = 0; at < end && *at;) {
    guint8 tag = *at;
    gsize size;
    at = read_varint(at + 1, end, &size);
    if (!at || tag < last || tag > 0x7f) return 0;
    last = tag;
    if ((tag & WIRE_MASK) == WIRE_VARINT) continue;
    if ((tag & WIRE_MASK) != WIRE_BYTES || size >= (gsize)(end - at)) return 0;
    if (tag == TAG_DEPENDENCY) g_ptr_array_add(found, g_strndup((const char *)at, size));
    at += size;
  }
  EACH (const char, name, found) strings_add_once(imports, name);
  return at - start;
}

// Adds the file `name` to `set`, and its imports to `names`, if the library holds it.
static gboolean take_descriptor(const char *library, const char *name, GByteArray *set,
                                Strings *names) {
  g_autoptr(GMappedFile) mapped = g_mapped_file_new(library, FALSE, NULL);
  if (!mapped) return FALSE;
  const guint8 *at = (const guint8 *)g_mapped_file_get_contents(mapped);
  const guint8 *end = at + g_mapped_file_get_length(mapped);
  g_autoptr(GByteArray) start = g_byte_array_new();
  add_field(start, TAG_NAME, name, strlen(name));
  add_varint(start, TAG_PACKAGE);
  for (; at && (at = memmem(at, end - at, start->data, start->len)); at++) {
    gsize size = read_descriptor(at, end, names);
    if (!size) continue;
    add_field(set, TAG_NAME, at, size);
    return TRUE;
  }
  return FALSE;
}

GByteArray *protobuf_descriptors(const TensorFlow *tensorflow, const Strings *names,
                                 gboolean with_standard, GError **error) {
  g_autoptr(GByteArray) set = g_byte_array_new();
  g_autoptr(Strings) wanted = strings_copy(names);
  EACH (const char, name, wanted) {
    if (!with_standard && g_str_has_prefix(name, PROTOBUF_FOLDER)) continue;
    gboolean found = FALSE;
    EACH (const char, library, tensorflow->libraries)
      found = found || take_descriptor(library, name, set, wanted);
    if (found) continue;
    fault_set(error, FAULT_UNSUPPORTED,
              "Copy the messages that you need into a .proto file of the project's own.",
              "%s is imported, and TensorFlow %s has its header but not its code", name,
              tensorflow->version);
    return NULL;
  }
  return g_steal_pointer(&set);
}
