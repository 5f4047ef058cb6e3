ops_sources += files(
  'elf_file.c',
  'fatbin.c',
)
