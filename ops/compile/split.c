#include "ops/compile/split.h"

#include "ops/compile/device.h"
#include "ops/compile/host.h"
#include "ops/compile/line_tables.h"
#include "ops/compile/preprocess.h"
#include "ops/compile/view_object.h"
#include "ops/compile/warnings.h"
#include "ops/elf/elf_file.h"
#include "ops/split/enrolment.h"
#include "ops/split/host_view.h"
#include "ops/split/layout.h"
#include "ops/tensorflow/host_eigen.h"
#include "ops/tensorflow/stand_ins.h"
#include "ops/tensorflow/symbols.h"

static void parsed_pass_clear(ParsedPass *pass) {
  g_clear_pointer(&pass->syntax, syntax_free);
  g_clear_pointer(&pass->program, program_free);
  g_clear_pointer(&pass->paths, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ParsedPass, parsed_pass_clear)

static gboolean read_pass(ParsedPass *pass, const Preprocessed *preprocessed, GError **error) {
  g_autofree char *text = action_text(pass->toolset, preprocessed->text, error);
  if (!text) return FALSE;
  g_autoptr(Strings) foreign = staging_foreign_names(pass->unit->staging);
  pass->program = program_read(text, foreign, error);
  if (!pass->program) return FALSE;
  pass->paths = pass->arch ? line_tables_device_paths(pass->unit) : line_tables_paths(pass->unit);
  pass->program->paths = pass->paths;
  pass->syntax = syntax_parse(pass->program, error);
  return pass->syntax != NULL;
}

// The symbol of the file's table of kernels.
static char *name_table(const TranslationUnit *unit) {
  g_autofree char *id =
      g_compute_checksum_for_string(G_CHECKSUM_SHA256, unit->skim->file->name, -1);
  if (unit->repeat) return g_strdup_printf("opkiln_unit_%.16s_%d", id, unit->repeat);
  return g_strdup_printf("opkiln_unit_%.16s", id);
}

static gboolean check_dialect(const ParsedPass *host, GError **error) {
  const Toolset *toolset = host->toolset;
  if (!toolset_is_clang(toolset) || toolset->compiler->major >= 19) return TRUE;
  int at = host_view_find_template_match(host->syntax);
  if (at == TOKEN_NONE || !toolset_can_change_to_gcc(toolset)) return TRUE;
  const Token *token = tokens_at(host->syntax->tokens, at);
  return fallback_to(error, FALLBACK_GCC, "to match templates as NVRTC does, at %s:%u", token->file,
                     token->line);
}

static gboolean check_eigen(const ParsedPass *host, GError **error) {
  if (!host_eigen_needs_nvcc(host->unit->skim)) return TRUE;
  const Tokens *tokens = host->program->tokens;
  int at = tokens_find(tokens, 0, (int)tokens->len, "Eigen");
  return at == TOKEN_NONE ||
         program_refuse(host->program, at, "an Eigen that is included by another path", error);
}

// It reads the view with the true lines, whichever was compiled.
static gboolean inspect_host(const ParsedPass *host, const char *table, GError **error) {
  Inspection *inspection = host->inspection;
  g_autofree char *view = host_view_render(host->syntax, &kStandIns, table, error);
  if (!view) return FALSE;
  if (inspection->subject == INSPECT_VIEWS) inspection_add(inspection, "host view", NULL, view);
  if (inspection->subject != INSPECT_WARNINGS) return TRUE;
  g_autofree char *early = preprocess_warnings(host->toolset, host->unit, host->archs, error);
  if (!early) return FALSE;
  warnings_add(inspection, early, NULL, SIDE_HOST);
  g_autofree char *log = host_warnings(host->toolset, host->unit, view, error);
  if (!log) return FALSE;
  warnings_add(inspection, log, host->syntax, SIDE_HOST);
  return TRUE;
}

// A declaration that the parser cannot read is most often a mistake, which the compiler then names.
// `lines` gets the numbers that the object reads from its table.
static ActionResult *compile_host(const ParsedPass *host, GArray *lines, GError **error) {
  g_auto(HostView) view = {0};
  if (!view_object_render(host, name_table(host->unit), &view, error)) return NULL;
  if (!check_eigen(host, error) || !check_dialect(host, error)) return NULL;
  g_autoptr(GError) failure = NULL;
  g_autoptr(ActionResult) object = view_object_compile(host, &view, &failure);
  if (!object) blame_review(host, &failure);
  if (host->syntax->unread_from != TOKEN_NONE &&
      (object || fallback_of(failure) == FALLBACK_NVCC)) {
    program_refuse(host->program, host->syntax->unread_at, "a declaration that opkiln cannot read",
                   error);
    return NULL;
  }
  if (!object) g_propagate_error(error, g_steal_pointer(&failure));
  if (object && host->inspection && !inspect_host(host, view.unit, error)) return NULL;
  g_array_append_vals(lines, view.lines->data, view.lines->len);
  return g_steal_pointer(&object);
}

// Eigen declares its GPU executors everywhere, and defines them only for nvcc.
static gboolean check_undefined(const ParsedPass *host, ElfFile *object, GError **error) {
  g_autoptr(Strings) undefined = elf_file_undefined(object);
  EACH (const char, symbol, undefined) {
    if (!tensorflow_is_gpu_expression(symbol)) continue;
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
static gboolean check_distinct(const ParsedPass *host, const GPtrArray *enrolled, GError **error) {
  g_autoptr(GHashTable) expressions = g_hash_table_new(g_str_hash, g_str_equal);
  EACH (const Enrolment, enrolment, enrolled) {
    if (g_hash_table_add(expressions, enrolment->expression) || enrolment->definition < 0) continue;
    const Decl *kernel = strings_item(host->syntax->all, enrolment->definition);
    return program_refuse(host->program, kernel ? kernel->from : 0,
                          "a kernel whose name and arguments also fit another", error);
  }
  return TRUE;
}

static GPtrArray *read_enrolments(const ParsedPass *host, ElfFile *object, GError **error) {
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
  if (!check_distinct(host, enrolled, error)) return NULL;
  return g_steal_pointer(&enrolled);
}

static GArray *read_layouts(ElfFile *object) {
  size_t size = 0;
  const char *bytes = elf_file_section(object, LAYOUT_SECTION, &size);
  GArray *reports = g_array_new(FALSE, FALSE, sizeof(LayoutReport));
  if (bytes) g_array_append_vals(reports, bytes, size / sizeof(LayoutReport));
  return reports;
}

static gboolean add_image(CompiledUnit *compiled, const ActionResult *image, const ParsedPass *pass,
                          const GPtrArray *enrolled, GError **error) {
  gboolean agrees = image->lowered->len == enrolled->len;
  for (guint i = 0; agrees && i < enrolled->len; i++) {
    const char *tag = ((const Enrolment *)enrolled->pdata[i])->tag;
    if (!compiled->images->len) map_put(compiled->symbols, tag, image->lowered->pdata[i]);
    agrees = g_str_equal(map_get(compiled->symbols, tag), image->lowered->pdata[i]);
  }
  if (!agrees) {
    return fallback_to(error, FALLBACK_NVCC, "%s: kernels whose names differ between architectures",
                       pass->unit->skim->file->name);
  }
  strings_add(compiled->images, image->blobs.output);
  strings_add(compiled->input_lists, image->blobs.inputs);
  return TRUE;
}

static gboolean compile_device(const ParsedPass *host, const GPtrArray *passes,
                               CompiledUnit *compiled, GError **error) {
  g_autofree char *path = action_output(host->toolset, compiled->object, error);
  if (!path) return FALSE;
  g_autoptr(ElfFile) object = elf_file_open(path, error);
  if (!object || !check_undefined(host, object, error)) return FALSE;
  g_autoptr(GPtrArray) enrolled = read_enrolments(host, object, error);
  if (!enrolled) return FALSE;
  g_autoptr(GArray) layouts = read_layouts(object);
  compiled->tool = DEVICE_NVRTC;
  compiled->debug_info = host->unit->source->debug_info;
  compiled->table = name_table(host->unit);
  strings_add_all(compiled->archs, host->archs);
  for (guint i = 0; enrolled->len && i < host->archs->len; i++) {
    g_auto(ParsedPass) pass = {.toolset = host->toolset,
                               .unit = host->unit,
                               .archs = host->archs,
                               .arch = host->archs->pdata[i],
                               .inspection = host->inspection};
    if (!read_pass(&pass, passes->pdata[i + 1], error)) return FALSE;
    g_autoptr(ActionResult) image = device_image(&pass, enrolled, layouts, error);
    if (!image || !add_image(compiled, image, &pass, enrolled, error)) return FALSE;
  }
  return TRUE;
}

// `inspection` may be NULL.
static CompiledUnit *compile_views(const Toolset *toolset, const TranslationUnit *unit,
                                   const Strings *archs, Inspection *inspection, GError **error) {
  g_autoptr(GPtrArray) passes = preprocess_passes(toolset, unit, archs, error);
  g_auto(ParsedPass) host = {
      .toolset = toolset, .unit = unit, .archs = archs, .inspection = inspection};
  if (!passes || !read_pass(&host, passes->pdata[0], error)) return NULL;
  g_autoptr(CompiledUnit) compiled = compiled_unit_new();
  compiled->object = compile_host(&host, compiled->lines, error);
  if (!compiled->object) return NULL;
  if (archs->len && !compile_device(&host, passes, compiled, error)) return NULL;
  EACH (const Preprocessed, pass, passes)
    strings_push(compiled->input_lists, pass->text->blobs.inputs, pass->macros->blobs.inputs, NULL);
  return g_steal_pointer(&compiled);
}

CompiledUnit *split_compile(const Toolset *toolset, const TranslationUnit *unit,
                            const Strings *archs, GError **error) {
  return compile_views(toolset, unit, archs, NULL, error);
}

gboolean split_inspect(Inspection *inspection, const Strings *archs, GError **error) {
  g_autoptr(CompiledUnit) compiled =
      compile_views(inspection->toolset, inspection->unit, archs, inspection, error);
  return compiled != NULL;
}

gboolean split_is_possible(const Toolset *toolset, const TranslationUnit *unit,
                           const Strings *archs) {
  g_autoptr(GPtrArray) passes = preprocess_passes(toolset, unit, archs, NULL);
  g_auto(ParsedPass) host = {.toolset = toolset, .unit = unit, .archs = archs};
  if (!passes || !read_pass(&host, passes->pdata[0], NULL)) return TRUE;
  g_autoptr(GError) error = NULL;
  g_autofree char *view = host_view_render(host.syntax, &kStandIns, "", &error);
  return fallback_of(error) != FALLBACK_NVCC;
}
