// The commands with which clangd reads the user's own files. Nothing is compiled with them.
#include "base/files.h"
#include "ops/compile/compile.h"
#include "ops/compile/host_flags.h"
#include "ops/compile/installed.h"
#include "ops/compile/library.h"
#include "ops/compile/scan.h"
#include "ops/tensorflow/conventions.h"

SCHEMA_DEFINE(EditorCommand, FIELD_TEXT(EditorCommand, directory), FIELD_TEXT(EditorCommand, file),
              FIELD_STRINGS(EditorCommand, arguments));

// Of the host compiler's flags, those that change what the text means, and that any clangd knows.
#define READING_FLAGS "-std=* -D* -idirafter* -m* -fsigned-char -funsigned-char"
// clang need not find a toolkit: <opkiln/editor.h> includes its CUDA headers.
#define CUDA_FLAGS \
  "-x cuda --cuda-host-only -nocudainc -nocudalib -Xclang -fcuda-allow-variadic-functions"

static void add_user_flags(const Build *build, const TranslationUnit *unit, Strings *argv) {
  EACH (const char, define, unit->defines) strings_printf(argv, "-D%s", define);
  g_autoptr(Strings) includes = scan_own_includes(build, unit->source);
  EACH (const char, folder, includes) strings_push(argv, "-I", folder, NULL);
  EACH (const char, folder, unit->installed->includes) strings_push(argv, "-isystem", folder, NULL);
  g_autoptr(Strings) implied = spec_implied_includes(build->spec);
  EACH (const char, folder, implied) strings_push(argv, "-iquote", folder, NULL);
  EACH (const char, header, unit->source->forced) strings_push(argv, "-include", header, NULL);
}

static EditorCommand *command_of(const Build *build, const Toolset *toolset,
                                 const TranslationUnit *unit) {
  EditorCommand *command = editor_command_new();
  command->directory = g_strdup(build->snapshot->root);
  command->file = g_strdup(unit->source->path);
  Strings *argv = command->arguments;
  strings_add(argv, toolset->compiler->path);
  strings_add_words(argv, unit->skim->cuda ? CUDA_FLAGS : unit->skim->c ? "-x c" : "-x c++");
  g_auto(HostFlags) flags = host_flags_of(toolset, unit);
  EACH (const char, flag, flags.flags)
    if (words_have(READING_FLAGS, flag)) strings_add(argv, flag);
  strings_add_words(argv, "-Wno-macro-redefined -Wno-deprecated-declarations -ferror-limit=0");
  g_autoptr(Strings) search = strings_new();
  g_ptr_array_unref(host_flags_command(toolset, NULL, TRUE, search));
  EACH (const char, folder, search)
    if (!strings_has(toolset->compiler->includes, folder))
      strings_push(argv, "-isystem", folder, NULL);
  if (unit->skim->cuda) {
    strings_printf(argv, "-idirafter%s/opkiln/editor", toolset->host_headers);
    strings_push(argv, "-include", "opkiln/editor.h", NULL);
  }
  if (flags.prefix) strings_push(argv, "-include", "opkiln/prefix.h", NULL);
  if (!unit->skim->c) strings_push(argv, "-include", "opkiln/bridges.h", NULL);
  add_user_flags(build, unit, argv);
  strings_push(argv, "-c", command->file, NULL);
  return command;
}

static GPtrArray *commands_of(Build *build, GError **error) {
  if (!scan_sources(build, error)) return NULL;
  g_autoptr(Toolset) toolset = library_toolset(build, FAMILY_ANY, error);
  if (!toolset) return NULL;
  GPtrArray *commands = g_ptr_array_new_with_free_func((GDestroyNotify)editor_command_free);
  EACH (const TranslationUnit, unit, build->units)
    if (unit->skim->file->real) g_ptr_array_add(commands, command_of(build, toolset, unit));
  return commands;
}

GPtrArray *compile_editor_commands(const Caller *caller, Environment *environment,
                                   const LibrarySpec *spec, GError **error) {
  g_autoptr(Build) build = build_new(caller, environment, spec, error);
  if (!build) return NULL;
  GPtrArray *commands = commands_of(build, error);
  fallback_give_up(error);
  return commands;
}
