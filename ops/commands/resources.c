// ptxas info    : Compiling entry function '_Z1kPf' for 'sm_90'
// ptxas info    : Function properties for _Z1kPf
//     16 bytes stack frame, 8 bytes spill stores, 8 bytes spill loads
// ptxas info    : Used 24 registers, used 1 barriers, 128 bytes smem
// ptxas info    : Function properties for _Z1ff
//     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
#include "ops/commands/resources.h"

#include "base/pattern.h"
#include "ops/elf/elf_file.h"

SCHEMA_DEFINE(Resources, FIELD_TEXT(Resources, file), FIELD_TEXT(Resources, arch),
              FIELD_TEXT(Resources, name), FIELD_TEXT(Resources, symbol),
              FIELD_FLAG(Resources, kernel), FIELD_NUMBER(Resources, registers),
              FIELD_NUMBER(Resources, shared), FIELD_NUMBER(Resources, stack),
              FIELD_NUMBER(Resources, spill_stores), FIELD_NUMBER(Resources, spill_loads));

// Sets `number` from the pattern's group, if the line matches.
static void read_number(const char *pattern, const char *line, int *number) {
  g_auto(GStrv) groups = pattern_match(pattern, line);
  if (groups) *number = (int)g_ascii_strtoll(groups[1], NULL, 10);
}

// A function is reported again for each kernel that calls it.
static Resources *find_or_add(GPtrArray *list, guint first, const Printout *printout,
                              const char *symbol) {
  for (guint i = first; i < list->len; i++)
    if (g_str_equal(((Resources *)list->pdata[i])->symbol, symbol)) return list->pdata[i];
  Resources *resources = resources_new();
  g_autofree char *demangled = elf_demangle(symbol);
  resources->file = g_strdup(printout->file);
  resources->arch = g_strconcat("sm", strchr(printout->arch, '_'), NULL);
  // A device view has a namespace of opkiln's inside each anonymous one.
  resources->name = pattern_replace("opkiln_anonymous\\w*::", demangled ? demangled : symbol, "");
  resources->symbol = g_strdup(symbol);
  g_ptr_array_add(list, resources);
  return resources;
}

static void parse_printout(const Printout *printout, GPtrArray *list) {
  guint first = list->len;
  Resources *kernel = NULL;
  Resources *function = NULL;
  g_autoptr(Strings) lines = strings_split(printout->text, "\n");
  EACH (const char, line, lines) {
    g_auto(GStrv) entry = pattern_match("Compiling entry function '(.+?)'", line);
    g_auto(GStrv) properties = pattern_match("Function properties for (\\S+)", line);
    if (entry) kernel = find_or_add(list, first, printout, entry[1]);
    if (properties) function = find_or_add(list, first, printout, properties[1]);
    if (kernel) {
      kernel->kernel = TRUE;
      read_number("Used (\\d+) registers", line, &kernel->registers);
      read_number("(\\d+) bytes smem", line, &kernel->shared);
    }
    if (function) {
      read_number("(\\d+) bytes stack frame", line, &function->stack);
      read_number("(\\d+) bytes spill stores", line, &function->spill_stores);
      read_number("(\\d+) bytes spill loads", line, &function->spill_loads);
    }
  }
}

GPtrArray *resources_parse(const GPtrArray *printouts) {
  GPtrArray *list = g_ptr_array_new_with_free_func((GDestroyNotify)resources_free);
  EACH (const Printout, printout, printouts) parse_printout(printout, list);
  return list;
}

void resources_print(const GPtrArray *list, GString *text) {
  const Resources *last = NULL;
  EACH (const Resources, row, list) {
    if (!last || !g_str_equal(last->file, row->file) || !g_str_equal(last->arch, row->arch)) {
      g_string_append_printf(text, "%s%s for %s (sizes in bytes)\n", text->len ? "\n" : "",
                             row->file, row->arch);
      g_string_append(text, "registers  shared  stack  spill stores  spill loads  function\n");
    }
    if (row->kernel)
      g_string_append_printf(text, "%9d  %6d", row->registers, row->shared);
    else
      g_string_append_printf(text, "%9s  %6s", "-", "-");
    g_string_append_printf(text, "  %5d  %12d  %11d  %s\n", row->stack, row->spill_stores,
                           row->spill_loads, row->name);
    last = row;
  }
}
