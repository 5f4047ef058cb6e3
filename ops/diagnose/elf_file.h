// Reads objects and libraries through libelf, without running them.
#pragma once

#include "client/wire/fault.h"

typedef struct ElfFile ElfFile;

ElfFile *elf_file_open(const char *path, GError **error);
void elf_file_free(ElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_free)

// The names that it defines: every one of an object's, local ones too, or a library's exports.
Strings *elf_file_defined(ElfFile *file);
// The names that it needs from elsewhere; weak ones are left out.
Strings *elf_file_undefined(ElfFile *file);
// Whether a library exports `name`, by its hash table: quick even among a million symbols.
gboolean elf_file_exports(ElfFile *file, const char *name);
// Whether any name that a library exports holds `part`.
gboolean elf_file_exports_like(ElfFile *file, const char *part);
// A library's DT_SONAME, or NULL.
const char *elf_file_soname(ElfFile *file);
// A section's bytes, or NULL.
const char *elf_file_section(ElfFile *file, const char *name, size_t *size);

// The C++ spelling of a symbol, or NULL where it has none.
char *elf_demangle(const char *symbol);
