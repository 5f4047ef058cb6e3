#include "ops/compile/fences.h"

#include "base/files.h"
#include "ops/compile/host.h"
#include "ops/compile/streams.h"
#include "ops/elf/elf_file.h"

#define MAX_PLACES_SHOWN 4

// The precompiled headers that `opkiln warm` makes, and that most builds use.
static const struct {
  gboolean eigen_gpu, stream_executor;
} kUsualHeaders[] = {{FALSE, FALSE}, {TRUE, FALSE}, {TRUE, TRUE}};

// A flavour whose precompiled header exists, or else one that uses none: the guard alone is not
// worth a header.
static Flavour cheapest_flavour(Workshop *workshop) {
  for (size_t i = 0; i < G_N_ELEMENTS(kUsualHeaders); i++) {
    Flavour flavour =
        flavour_plain(workshop, kUsualHeaders[i].eigen_gpu, kUsualHeaders[i].stream_executor);
    g_autoptr(json_t) header = host_header(workshop, flavour.flags, FALSE, NULL);
    if (header) return flavour;
    flavour_clear(&flavour);
  }
  Flavour flavour = flavour_plain(workshop, FALSE, FALSE);
  flavour.prefix = FALSE;
  return flavour;
}

// The registrar's symbol holds the name of a string type, which differs between releases.
static char *guard_text(const Workshop *workshop, GError **error) {
  g_autoptr(Strings) libraries = wire_strings(workshop->tensorflow, "libraries");
  g_autoptr(ElfFile) framework = elf_file_open(libraries->pdata[0], error);
  if (!framework) return NULL;
  GString *text = g_string_new(NULL);
  ElfSymbol symbol;
  for (size_t at = 0; !text->len && elf_file_next_symbol(framework, &at, &symbol);) {
    if (symbol.defined && words_have(FENCES_CXX_REGISTRAR, symbol.name))
      g_string_printf(text, "#define OPKILN_REGISTRAR \"%s\"\n", symbol.name);
  }
  g_string_append(text, "#include <opkiln/guard.cc>\n");
  return g_string_free(text, FALSE);
}

static json_t *make_guard(Task *task, GError **error) {
  g_autofree char *text = guard_text(task->workshop, error);
  if (!text) return NULL;
  g_auto(Flavour) flavour = cheapest_flavour(task->workshop);
  g_autoptr(json_t) object = host_object(task->workshop, task->file, text, &flavour, 1, error);
  return json_deep_copy(object);
}

// It has a key of its own, so that it is not made again when another precompiled header appears.
json_t *fences_guard(Workshop *workshop, GError **error) {
  g_auto(Flavour) plain = flavour_plain(workshop, FALSE, FALSE);
  g_autoptr(json_t) description = flags_describe(workshop, "guard", plain.flags);
  wire_put(description, "kit", path_name(workshop->kits[KIT_HOST]));
  Task task = {
      .workshop = workshop, .kind = "object", .file = "opkiln's guard", .make = make_guard};
  return task_perform(&task, description, error);
}

static gboolean seems_to_register_kernels(const Plan *plan) {
  EACH (const Part, part, plan->parts) {
    if (part->skim->uses_framework &&
        skim_find(part->skim, "REGISTER_KERNEL_BUILDER") != TOKEN_NONE)
      return TRUE;
  }
  return FALSE;
}

json_t *fences_prepare(Workshop *workshop, const Plan *plan, GError **error) {
  // With clang the guard is quickest at the link, over the header that the files are making now.
  // g++ may make none. A failure here shows at the link, if the guard is needed at all.
  gboolean gcc = g_str_equal(wire_text(workshop->compiler, "family"), "gcc");
  if (gcc && seems_to_register_kernels(plan)) json_decref(fences_guard(workshop, NULL));
  return host_runtime(workshop, error);
}

static gboolean registers_kernels(const char *path) {
  g_autoptr(ElfFile) library = elf_file_read(path, NULL);
  g_autoptr(Strings) imports = library ? elf_file_undefined(library) : NULL;
  EACH (const char, symbol, imports)
    if (words_have(FENCES_REGISTRARS, symbol)) return TRUE;
  return FALSE;
}

json_t *fences_inspect(const char *path, const Strings *wrapped, const Strings *shared,
                       gboolean whole, GError **error) {
  g_autoptr(ElfFile) library = elf_file_open(path, error);
  if (!library) return NULL;
  g_autoptr(Strings) imports = elf_file_undefined(library);
  gboolean registers = FALSE;
  gboolean unguarded = FALSE;
  gboolean works = whole;
  EACH (const char, symbol, imports) {
    works |= streams_is_fenced_call(symbol);
    if (!words_have(FENCES_REGISTRARS, symbol)) continue;
    registers = TRUE;
    unguarded |= !strings_has(wrapped, symbol);
  }
  json_t *elsewhere = json_array();
  EACH (const char, other, shared)
    if (registers_kernels(other)) wire_append(elsewhere, path_name(other));
  return json_pack("{sb sb sb so}", "guarded", registers && !unguarded, "exposed",
                   unguarded && works, "whole", whole, "elsewhere", elsewhere);
}

// "a.cu:3, a.cu:9", or NULL where the text shows no work on the default stream.
static char *list_places(const Plan *plan) {
  g_autoptr(Strings) places = strings_new();
  EACH (const Part, part, plan->parts) {
    g_autoptr(Strings) own = streams_default_places(part->skim);
    EACH (const char, place, own) strings_add_once(places, place);
  }
  guint count = places->len;
  g_ptr_array_set_size(places, (int)MIN(count, MAX_PLACES_SHOWN));
  if (count > MAX_PLACES_SHOWN) strings_printf(places, "and %u more", count - MAX_PLACES_SHOWN);
  return count ? strings_join(places, ", ") : NULL;
}

void fences_note(const Plan *plan, const json_t *variant, json_t *notes) {
  if (!plan->gpu) return;
  const json_t *fences = json_object_get(variant, "fences");
  gboolean guarded = wire_flag(fences, "guarded");
  g_autofree char *places = list_places(plan);
  g_autoptr(Strings) lines = strings_new();
  if (guarded && places)
    strings_printf(lines,
                   "work that an op's Compute puts on the default stream is fenced, to keep it in "
                   "order with TensorFlow's: %s",
                   places);
  if (guarded && wire_flag(fences, "whole"))
    strings_add(lines,
                "each op is fenced as a whole, since the library calls one of NVIDIA's that may "
                "use the default stream");
  if (wire_flag(fences, "exposed"))
    strings_add(lines,
                "warning: the ops are not protected on the default stream, since opkiln could not "
                "guard their kernels. Give each launch and copy TensorFlow's stream");
  else if (!guarded && places)
    strings_printf(lines,
                   "warning: work on the default stream is not protected, since this library "
                   "registers no kernel that opkiln could guard: %s",
                   places);
  g_autoptr(Strings) elsewhere = wire_strings(fences, "elsewhere");
  EACH (const char, name, elsewhere)
    strings_printf(lines,
                   "warning: the kernels that %s registers are not protected on the default "
                   "stream, since it is a shared library. Build its sources into this one",
                   name);
  EACH (const char, line, lines) wire_append(notes, line);
}
