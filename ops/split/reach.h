// Decides which declarations the device view holds. One stays unless it has a name, can be found by
// that name alone, and nothing that stays mentions the name.
#pragma once

#include "ops/split/libraries.h"
#include "ops/split/syntax.h"

// How much of a declaration the device view has.
typedef enum {
  FORM_WHOLE,
  FORM_DECLARED,  // a function without its body
  FORM_HOLLOW,    // a class with its bases, its static members and its types alone
  FORM_BASELESS,  // likewise, without the bases that are a library's
  FORM_WITHHELD,  // see view_withhold
  FORM_ABSENT,
} Form;

static inline gboolean form_is_hollow(Form form) {
  return form == FORM_HOLLOW || form == FORM_BASELESS;
}

// How the code that stays mentions a name.
enum {
  MENTIONED = 1,
  MENTIONED_AS_TYPE = 2,  // by device code, and not just as the scope of a static member or a type
};

typedef struct {
  Form *forms;               // by Decl.number
  GHashTable *mentions;      // name -> MENTIONED bits
  Strings *features;         // see Libraries.choose_features
  GHashTable *hollow_bases;  // the Bases that stay with a hollow class
  gboolean has_traits;       // whether code that stays asks what can be done with a type
} Reach;

// `least` has, by Decl.number, the fullest Form that each may take. `roots` are tokens from outside
// the program that must find what they name.
Reach *reach_new(const Syntax *syntax, const Libraries *libraries, const Form *least,
                 const Tokens *roots);
void reach_free(Reach *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reach, reach_free)

// The MENTIONED bits of all names that `decl` declares.
int reach_mentions(const Reach *reach, const Syntax *syntax, const Decl *decl);
// Whether the device view has the token at `index`, which is in `decl` and none of its members.
gboolean reach_keeps_token(const Reach *reach, const Decl *decl, int index);
// The declaration that holds the token at `index`, if the device view has that token; else NULL.
const Decl *reach_decl_at(const Reach *reach, const Syntax *syntax, int index);
// Whether a base stays, where its class is hollow.
gboolean reach_keeps_base(const Reach *reach, const Base *base);
// Whether the token at `name` spells a template parameter of `decl` or of a class around it.
gboolean reach_is_template_parameter(const Syntax *syntax, const Decl *decl, int name);
// Whether device code may call a function.
gboolean reach_runs_on_device(const Decl *decl);
