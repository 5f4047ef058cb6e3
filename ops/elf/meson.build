ops_sources += files(
  'elf_file.c',
)
