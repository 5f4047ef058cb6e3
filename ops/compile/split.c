#include "ops/compile/split.h"

#include "ops/compile/device.h"
#include "ops/compile/host.h"
#include "ops/compile/preprocess.h"
#include "ops/elf/elf_file.h"
#include "ops/split/enrolment.h"
#include "ops/split/host_view.h"
#include "ops/split/layout.h"
#include "ops/tensorflow/stand_ins.h"

static void reading_clear(Reading *reading) {
  g_clear_pointer(&reading->syntax, syntax_free);
  g_clear_pointer(&reading->program, program_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static gboolean read_pass(Reading *reading, const json_t *pass, GError **error) {
  g_autofree char *text = preprocess_text(reading->workshop, pass, error);
  if (!text) return FALSE;
  g_autoptr(Strings) foreign = staging_foreign_names(reading->part->staging);
  reading->program = program_read(text, foreign);
  reading->syntax = syntax_parse(reading->program, error);
  return reading->syntax != NULL;
}

// The symbol of the file's table of kernels.
static char *name_unit(const Part *part) {
  g_autofree char *id =
      g_compute_checksum_for_string(G_CHECKSUM_SHA256, part->skim->file->name, -1);
  return g_strdup_printf("opkiln_unit_%.16s", id);
}

static gboolean check_dialect(const Reading *host, GError **error) {
  const Workshop *workshop = host->workshop;
  if (!g_str_equal(wire_text(workshop->compiler, "family"), "clang") ||
      wire_number(workshop->compiler, "major") >= 19)
    return TRUE;
  int at = host_view_find_template_match(host->syntax);
  if (at == TOKEN_NONE || !target_compiler(workshop->target, "gcc", NULL)) return TRUE;
  const Token *token = tokens_at(host->syntax->tokens, at);
  return fault_set(error, FAULT_WANTS_GCC, NULL, "to match templates as NVRTC does, at %s:%u",
                   token->file, token->line);
}

// A declaration that the parser cannot read is most often a mistake, which the compiler then names.
static json_t *compile_host(const Reading *host, guint peers, GError **error) {
  g_autofree char *unit = name_unit(host->part);
  g_autofree char *view = host_view_render(host->syntax, &kStandIns, unit, error);
  if (!view || !check_dialect(host, error)) return NULL;
  g_auto(Flavour) flavour = flavour_of_part(host->workshop, host->part);
  g_autoptr(GError) failure = NULL;
  g_autoptr(json_t) object =
      host_object(host->workshop, host->part->skim->file->name, view, &flavour, peers, &failure);
  if (!object) blame_review(host, &failure);
  if (host->syntax->unread_from != TOKEN_NONE &&
      (object || g_error_matches(failure, FAULT, FAULT_WANTS_NVCC))) {
    program_refuse(host->program, host->syntax->unread_at, "a declaration that opkiln cannot read",
                   error);
    return NULL;
  }
  if (!object) g_propagate_error(error, g_steal_pointer(&failure));
  return g_steal_pointer(&object);
}

// Eigen declares its GPU executors everywhere, and defines them only for nvcc.
static gboolean check_undefined(const Reading *host, ElfFile *object, GError **error) {
  g_autoptr(Strings) undefined = elf_file_undefined(object);
  EACH (const char, symbol, undefined) {
    if (!g_str_has_prefix(symbol, "_ZN5Eigen8internal") || !strstr(symbol, "9GpuDevice")) continue;
    const Tokens *tokens = host->program->tokens;
    int at = 0;
    while (at < (int)tokens->len &&
           (!tokens_is(tokens, at, "device") || !tokens_is(tokens, at - 1, ".") ||
            (tokens_at(tokens, at)->flags & TOKEN_FOREIGN)))
      at++;
    return program_refuse(host->program, at, "an Eigen tensor expression that runs on the GPU",
                          error);
  }
  return TRUE;
}

// Two stubs that enrol one kernel: one of them took an overload of its template for itself.
static gboolean check_distinct(const Reading *host, const GPtrArray *enrolled, GError **error) {
  g_autoptr(GHashTable) expressions = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Enrolment, enrolment, enrolled) {
    if (g_hash_table_add(expressions, enrolment->expression) || enrolment->definition < 0) continue;
    const Decl *kernel = strings_item(host->syntax->all, enrolment->definition);
    return program_refuse(host->program, kernel ? kernel->from : 0,
                          "a kernel whose name and arguments also fit another", error);
  }
  return TRUE;
}

static GPtrArray *read_enrolments(const Reading *host, ElfFile *object, GError **error) {
  g_autoptr(GPtrArray) enrolled = g_ptr_array_new_with_free_func(enrolment_free);
  g_autoptr(Strings) defined = elf_file_defined(object);
  strings_sort(defined);
  EACH (const char, symbol, defined) {
    if (!enrolment_is_symbol(symbol)) continue;
    g_autofree char *demangled = elf_demangle(symbol);
    Enrolment *enrolment = enrolment_parse(symbol, demangled, host->syntax, error);
    if (!enrolment) return NULL;
    g_ptr_array_add(enrolled, enrolment);
  }
  return check_distinct(host, enrolled, error) ? g_steal_pointer(&enrolled) : NULL;
}

static GArray *read_layouts(ElfFile *object) {
  size_t size = 0;
  const char *bytes = elf_file_section(object, LAYOUT_SECTION, &size);
  GArray *reports = g_array_new(FALSE, FALSE, sizeof(LayoutReport));
  if (bytes) g_array_append_vals(reports, bytes, size / sizeof(LayoutReport));
  return reports;
}

static gboolean add_image(json_t *device, json_t *image, const Reading *reading,
                          const GPtrArray *enrolled, GError **error) {
  json_t *images = json_object_get(device, "images");
  wire_put(image, "arch", reading->arch);
  json_array_append(images, image);
  const json_t *lowered = json_object_get(image, "lowered");
  if (json_array_size(lowered) != enrolled->len ||
      !json_equal(lowered, json_object_get(json_array_get(images, 0), "lowered"))) {
    return fault_set(error, FAULT_WANTS_NVCC, NULL,
                     "%s: kernels whose names differ between architectures",
                     reading->part->skim->file->name);
  }
  for (guint i = 0; i < enrolled->len; i++) {
    json_object_set_nocheck(json_object_get(device, "names"),
                            ((Enrolment *)enrolled->pdata[i])->tag, json_array_get(lowered, i));
  }
  return TRUE;
}

static json_t *compile_device(const Reading *host, const json_t *variant, const json_t *passes,
                              GError **error) {
  g_autofree char *path = variant_blob(host->workshop->caller->storage, variant, "output");
  g_autoptr(ElfFile) object = path || task_fail_unsteady(error) ? elf_file_open(path, error) : NULL;
  if (!object || !check_undefined(host, object, error)) return NULL;
  g_autoptr(GPtrArray) enrolled = read_enrolments(host, object, error);
  if (!enrolled) return NULL;
  g_autoptr(GArray) layouts = read_layouts(object);
  g_autofree char *unit = name_unit(host->part);
  g_autoptr(json_t) device = json_pack("{ss s[] s{}}", "unit", unit, "images", "names");
  for (guint i = 0; enrolled->len && i < host->archs->len; i++) {
    g_auto(Reading) reading = {.workshop = host->workshop,
                               .part = host->part,
                               .archs = host->archs,
                               .arch = host->archs->pdata[i]};
    if (!read_pass(&reading, json_array_get(passes, i + 1), error)) return NULL;
    g_autoptr(json_t) image = device_image(&reading, enrolled, layouts, error);
    if (!image || !add_image(device, image, &reading, enrolled, error)) return NULL;
  }
  return g_steal_pointer(&device);
}

json_t *split_compile(Workshop *workshop, const Part *part, const Strings *archs, guint peers,
                      GError **error) {
  g_autoptr(json_t) passes = preprocess_passes(workshop, part, archs, error);
  g_auto(Reading) host = {.workshop = workshop, .part = part, .archs = archs};
  if (!passes || !read_pass(&host, json_array_get(passes, 0), error)) return NULL;
  g_autoptr(json_t) object = compile_host(&host, peers, error);
  if (!object) return NULL;
  g_autoptr(json_t) device =
      archs->len ? compile_device(&host, object, passes, error) : json_object();
  if (!device) return NULL;
  json_t *listings = json_array();
  size_t i;
  json_t *step;
  json_array_foreach (passes, i, step) {
    wire_append(listings, variant_blob_name(step, "inputs"));
    wire_append(listings, wire_text(step, "macros"));
  }
  json_array_foreach (json_object_get(device, "images"), i, step)
    wire_append(listings, variant_blob_name(step, "inputs"));
  return json_pack("{sO sO so}", "object", object, "device", device, "listings", listings);
}

gboolean split_is_possible(Workshop *workshop, const Part *part, const Strings *archs) {
  g_autoptr(json_t) passes = preprocess_passes(workshop, part, archs, NULL);
  g_auto(Reading) host = {.workshop = workshop, .part = part, .archs = archs};
  if (!passes || !read_pass(&host, json_array_get(passes, 0), NULL)) return TRUE;
  g_autoptr(GError) error = NULL;
  g_autofree char *view = host_view_render(host.syntax, &kStandIns, "", &error);
  return !g_error_matches(error, FAULT, FAULT_WANTS_NVCC);
}
