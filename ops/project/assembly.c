#include "ops/project/assembly.h"

#include "base/files.h"
#include "ops/diagnose/surroundings.h"
#include "ops/project/naming.h"
#include "ops/project/stated.h"
#include "ops/project/template.h"
#include "ops/tensorflow/conventions.h"

#define MAX_LISTED 8
// Macros whose value opkiln takes from TensorFlow, whatever a build file says.
#define SUPPLIED_MACROS "_GLIBCXX_USE_CXX11_ABI* EIGEN_MAX_ALIGN_BYTES* " TENSORFLOW_GPU_MACRO "*"

char *assembly_list_paths(const char *folder, const Strings *paths) {
  g_autoptr(Strings) names = strings_new();
  EACH (const char, path, paths) g_ptr_array_add(names, path_relative(folder, path));
  strings_abridge(names, MAX_LISTED);
  return strings_join(names, ", ");
}

// What the user can do where only running a build file would tell.
static char *describe_recording(const char *script, const char *folder) {
  g_autofree char *own = g_path_get_dirname(script);
  g_autofree char *way = path_relative(folder, own);
  g_autofree char *command = surroundings_runner(script);
  if (!command)
    return g_strdup("`opkiln init` writes an " CONFIG_NAME " in which you can state that");
  gboolean here = g_str_equal(own, folder);
  return g_strdup_printf("`opkiln init -- %s`%s%s records what it does", command,
                         here ? "" : " in ", here ? "" : way);
}

static void generate_header(ProjectLibrary *library, const char *template, const char *folder) {
  g_autofree char *text = files_read(template, NULL, NULL);
  g_autofree char *header = template_header(template);
  g_autoptr(Strings) automatic = strings_new();
  g_autoptr(Strings) unset = strings_new();
  g_autofree char *rendered = template_render(text ? text : "", NULL, automatic, unset);
  map_put(library->spec->generated, header, rendered);
  g_autofree char *name = path_relative(folder, template);
  g_autofree char *on = strings_join(automatic, ", ");
  g_autofree char *off = strings_join(unset, ", ");
  strings_printf(library->spec->notes, "generated %s from %s%s%s%s%s", path_name(header), name,
                 *on ? "; on where TensorFlow has CUDA: " : "", on,
                 *off ? "; left unset (opkiln.ini can set them): " : "", off);
}

// Takes the flags that a build file states, apart from those that trade accuracy for speed.
static void take_flags(SourceSpec *source, const SourceSpec *stated, gboolean gpu) {
  strings_add_all(source->includes, stated->includes);
  strings_add_all(source->forced, stated->forced);
  EACH (const char, definition, stated->defines) {
    g_autofree char *name = g_strndup(definition, strcspn(definition, "="));
    if (!words_have(SUPPLIED_MACROS, name) && (gpu || !template_is_cuda_switch(name)))
      strings_add_once(source->defines, definition);
  }
  if (strings_has(stated->host_flags, "-fopenmp")) strings_add(source->host_flags, "-fopenmp");
}

// `stated` may be NULL, or be about another file.
static void add_source(ProjectLibrary *library, const Member *member, const SourceSpec *stated,
                       gboolean gpu) {
  SourceSpec *source = spec_add_source(library->spec, member->path);
  if (stated) take_flags(source, stated, gpu);
  if (stated && g_str_equal(stated->path, member->path)) {
    source->cuda = stated->cuda && !words_end(CUDA_SUFFIXES, member->path);
    source->cxx = stated->cxx;
  }
  EACH (const char, definition, member->defines)
    if (gpu || !template_is_cuda_switch(definition)) strings_add_once(source->defines, definition);
  EACH (const char, path, member->includes) strings_add_once(source->includes, path);
}

// What the library needs for a source, beside that file itself.
static void add_needs(ProjectLibrary *library, const Member *member, const char *folder) {
  LibrarySpec *spec = library->spec;
  EACH (const char, path, member->implied)
    if (!strings_has(member->includes, path)) strings_add_once(spec->implied, path);
  EACH (const char, name, member->loose ? member->loose->libraries : NULL)
    strings_add_once(library->offered->libraries, name);
  EACH (const char, path, member->headers) strings_add_once(library->inputs, path);
  EACH (const char, path, member->templates) {
    if (strings_has(library->templates, path)) continue;
    strings_add(library->templates, path);
    generate_header(library, path, folder);
  }
  g_autoptr(Strings) protos = map_keys(member->protos);
  EACH (const char, path, protos) {
    if (spec_has_source(spec, path)) continue;
    SourceSpec *proto = spec_add_source(spec, path);
    if (map_get(member->protos, path)) strings_add(proto->includes, map_get(member->protos, path));
  }
  if (survey_registers(member)) strings_add_once(library->aliases, member->core);
  EACH (const char, op, member->outline->ops) {
    strings_add(library->ops, op);
    map_put(library->op_sources, op, member->path);
    g_ptr_array_add(library->aliases, naming_core(op));
  }
}

// The first of `sources` that is compiled as the member is, or else the first; NULL for none.
static const SourceSpec *find_alike(const GPtrArray *sources, const Member *member) {
  EACH (const SourceSpec, source, sources)
    if ((source->cuda || words_end(CUDA_SUFFIXES, source->path)) == member->cuda) return source;
  return strings_item(sources, 0);
}

void assembly_add(ProjectLibrary *library, const Member *member, const LibrarySpec *like,
                  const char *folder) {
  add_source(library, member, find_alike(like->sources, member), TRUE);
  add_needs(library, member, folder);
}

// A target may list one file twice, with other flags.
static void add_stated(ProjectLibrary *library, const Target *target, const Member *member,
                       gboolean gpu) {
  guint before = library->spec->sources->len;
  EACH (const SourceSpec, source, target->spec->sources)
    if (g_str_equal(source->path, member->path)) add_source(library, member, source, gpu);
  EACH (const SourceSpec, source, target->linked)
    if (library->spec->sources->len == before && g_str_equal(source->path, member->path))
      add_source(library, member, source, gpu);
  if (library->spec->sources->len == before)
    add_source(library, member, find_alike(target->spec->sources, member), gpu);
}

// The flags for a source that no whole target lists: its own, or else those of a partner's.
static const SourceSpec *flags_for(const Group *group, const Member *member) {
  EACH (const Member, other, member->stated ? NULL : group->members)
    if (other->stated) return other->stated;
  return member->stated;
}

static void note_choice(ProjectLibrary *library, const Group *group, const char *folder) {
  LibrarySpec *spec = library->spec;
  g_autoptr(Strings) paths = strings_new();
  g_autoptr(Strings) defines = strings_new();
  EACH (const SourceSpec, source, spec->sources) {
    strings_add_once(paths, source->path);
    EACH (const char, definition, source->defines) strings_add_once(defines, definition);
  }
  g_autofree char *sources = assembly_list_paths(folder, paths);
  g_autoptr(GString) note = g_string_new(NULL);
  g_string_printf(note, "chose %s", sources);
  g_autofree char *macros = strings_join(defines, " -D ");
  if (*macros) g_string_append_printf(note, ", with -D %s", macros);
  const char *script = group->target ? group->target->script : NULL;
  EACH (const Member, member, group->members) {
    if (!script && member->defines->len) script = member->loose->script;
    if (!script && member->stated && *macros) script = member->stated_in;
  }
  g_autofree char *name = script ? path_relative(folder, script) : NULL;
  if (name) g_string_append_printf(note, ", as %s states", name);
  g_autofree char *libraries = strings_join(spec->libraries, ", ");
  if (*libraries) g_string_append_printf(note, "; linking %s", libraries);
  strings_add(spec->notes, note->str);
}

static void note_fast_math(ProjectLibrary *library, const Target *target, const char *name) {
  g_autoptr(Strings) flags = strings_new();
  EACH (const SourceSpec, source, target->spec->sources) {
    EACH (const char, flag, source->device_flags) strings_add_once(flags, flag);
    EACH (const char, flag, source->host_flags)
      if (!g_str_equal(flag, "-fopenmp")) strings_add_once(flags, flag);
  }
  g_autofree char *list = strings_join(flags, " ");
  if (*list)
    strings_printf(library->spec->notes, "did not take %s from %s; " CONFIG_NAME " can set %s",
                   list, name, flags->len == 1 ? "it" : "them");
}

// What the build files leave unclear.
static void note_doubts(ProjectLibrary *library, const Discovery *discovery, const Group *group,
                        const char *folder) {
  g_autoptr(Strings) doubts = strings_copy(group->target ? group->target->doubts : NULL);
  const char *script = group->target ? group->target->script : NULL;
  EACH (const Member, member, group->target ? NULL : group->members) {
    EACH (const char, macro, member->doubtful) {
      g_autofree char *doubt =
          g_strdup_printf("it may define %s, which is not defined here", macro);
      strings_add_once(doubts, doubt);
      script = member->loose->script;
    }
  }
  const Member *first = group->members->pdata[0];
  if (!script && !group->unlisted) {
    script = stated_unclear_script(discovery->build_files, first->path);
    if (script) strings_add(doubts, "it does not plainly state this library's files and flags");
  }
  if (!script) return;
  g_autofree char *name = path_relative(folder, script);
  if (group->target) note_fast_math(library, group->target, name);
  if (!doubts->len) return;
  strings_abridge(doubts, MAX_LISTED);
  g_autofree char *list = strings_join(doubts, "; ");
  g_autofree char *recording = describe_recording(script, folder);
  strings_printf(library->spec->notes, "%s: %s. %s", name, list, recording);
}

static void note_switches(ProjectLibrary *library, const Group *group) {
  g_autoptr(Strings) switches = strings_new();
  EACH (const Member, member, group->members)
    EACH (const char, macro, member->switches) strings_add_once(switches, macro);
  EACH (const char, macro, switches)
    strings_printf(
        library->spec->notes,
        "%s is not defined; for the code under it, pass -D %s or list it in " CONFIG_NAME, macro,
        macro);
}

static int by_path(const void *a, const void *b) {
  return strcmp((*(Member *const *)a)->path, (*(Member *const *)b)->path);
}

static char *choose_name(const Group *group) {
  if (group->name) return g_strdup(group->name);
  g_autoptr(Strings) paths = strings_new();
  g_autoptr(Strings) with_ops = strings_new();
  EACH (const Member, member, group->members) {
    strings_add(paths, member->path);
    if (member->outline->has_ops) strings_add(with_ops, member->path);
  }
  return naming_library(with_ops->len ? with_ops : paths);
}

static gboolean may_grow(const Discovery *discovery, const ProjectLibrary *library) {
  if (!discovery->whole || library->offered->libraries->len || library->offered->link_files->len)
    return TRUE;
  EACH (const Member, member, discovery->members) {
    if (spec_has_source(library->spec, member->path) || survey_registers(member)) continue;
    if (!member->left_out || g_str_equal(member->left_out, OUT_OF_FOCUS)) return TRUE;
  }
  return FALSE;
}

ProjectLibrary *assembly_library(const Discovery *discovery, const Group *group,
                                 const char *folder) {
  g_ptr_array_sort(group->members, by_path);
  g_autofree char *name = choose_name(group);
  ProjectLibrary *library = library_new(name);
  library->folder = g_strdup(folder);
  library->claimed = group->claimed && discovery->groups->len > 1;
  library->passed_over = group->unlisted != NULL;
  const Target *target = group->target;
  EACH (const Member, member, group->members) {
    if (target)
      add_stated(library, target, member, discovery->gpu);
    else
      add_source(library, member, flags_for(group, member), discovery->gpu);
  }
  EACH (const Member, member, group->members) add_needs(library, member, folder);
  if (target) {
    strings_add_all(library->inputs, target->inputs);
    strings_add_all(library->offered->libraries, target->spec->libraries);
    strings_add_all(library->offered->library_dirs, target->spec->library_dirs);
    strings_add_all(library->offered->link_files, target->spec->link_files);
  }
  library->may_grow = may_grow(discovery, library);
  note_choice(library, group, folder);
  note_doubts(library, discovery, group, folder);
  note_switches(library, group);
  return library;
}
