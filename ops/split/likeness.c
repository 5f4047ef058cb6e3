#include "ops/split/likeness.h"

// Whether the device view has the token at `index`, which is in `decl` and none of its members.
static gboolean stays(const Reach *reach, const Decl *decl, int index) {
  Form form = reach->forms[decl->number];
  return form == FORM_WHOLE ||
         (form == FORM_DECLARED && (decl->tail == TOKEN_NONE || index < decl->tail));
}

// The device view has nothing of a system header that it does not know.
static gboolean check_header(const Syntax *syntax, const Libraries *libraries, const Reach *reach, const Directive *include,
                             GError **error) {
  const Decl *decl = syntax_decl_at(syntax, include->before);
  if (include->has_code && decl && !decl_is_scope(decl) && decl->from < include->before &&
      stays(reach, decl, include->before)) {
    return fault_set(error, FAULT_WANTS_NVCC, NULL,
                     "%s:%u: a system header that is included inside a declaration", include->file,
                     include->line);
  }
  EACH (const char, function, libraries->is_known_header(include->name) ? NULL : include->functions) {
    if (!g_hash_table_contains(reach->mentions, function) || g_str_has_prefix(function, "__"))
      continue;
    return fault_set(error, FAULT_WANTS_NVCC, NULL, "%s:%u: the device function %s of <%s>",
                     include->file, include->line, function, include->name);
  }
  return TRUE;
}

gboolean likeness_check(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                        GError **error) {
  if (syntax->unread_from != TOKEN_NONE) {
    return program_refuse(syntax->program, syntax->unread_at,
                          "a declaration that opkiln cannot read", error);
  }
  const GArray *directives = syntax->program->directives;
  for (guint i = 0; i < directives->len; i++) {
    const Directive *directive = &g_array_index(directives, Directive, i);
    if (directive->kind == DIRECTIVE_INCLUDE && !check_header(syntax, libraries, reach, directive, error))
      return FALSE;
  }
  return TRUE;
}
