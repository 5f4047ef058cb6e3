#include "ops/split/likeness.h"

// Whether the device view has the token at `index`, which is in `decl` and none of its members.
static gboolean stays(const Reach *reach, const Decl *decl, int index) {
  Form form = reach->forms[decl->number];
  return form == FORM_WHOLE ||
         (form == FORM_DECLARED && (decl->tail == TOKEN_NONE || index < decl->tail));
}

// The device view has nothing of a system header that it does not know.
static gboolean check_header(const Syntax *syntax, const Libraries *libraries, const Reach *reach,
                             const Directive *include, GError **error) {
  const Decl *decl = syntax_decl_at(syntax, include->before);
  if (include->has_code && decl && !decl_is_scope(decl) && decl->from < include->before &&
      stays(reach, decl, include->before)) {
    return fault_set(error, FAULT_WANTS_NVCC, NULL,
                     "%s:%u: a system header that is included inside a declaration", include->file,
                     include->line);
  }
  EACH (const char, function,
        libraries->is_known_header(include->name) ? NULL : include->functions) {
    if (!g_hash_table_contains(reach->mentions, function) || g_str_has_prefix(function, "__"))
      continue;
    return fault_set(error, FAULT_WANTS_NVCC, NULL, "%s:%u: the device function %s of <%s>",
                     include->file, include->line, function, include->name);
  }
  return TRUE;
}

// NVRTC takes these attributes and gives the type another size.
static gboolean check_attributes(const Syntax *syntax, const Reach *reach, GError **error) {
  for (int i = 0; i < (int)syntax->tokens->len; i++) {
    if (!tokens_is(syntax->tokens, i + 1, "(") ||
        !tokens_in(syntax->tokens, i, "vector_size __vector_size__ mode __mode__") ||
        !(tokens_is(syntax->tokens, i - 3, "__attribute__") ||
          tokens_is(syntax->tokens, i - 2, "gnu")))
      continue;
    const Decl *decl = syntax_decl_at(syntax, i);
    if (decl && stays(reach, decl, i))
      return program_refuse(syntax->program, i, "a type that a GNU attribute resizes", error);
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
    if (directive->kind == DIRECTIVE_INCLUDE &&
        !check_header(syntax, libraries, reach, directive, error))
      return FALSE;
  }
  return check_attributes(syntax, reach, error);
}
