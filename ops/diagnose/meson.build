ops_sources += files(
  'absent_header.c',
  'complaint.c',
  'elf_file.c',
  'failure.c',
  'finding.c',
  'linkage.c',
  'loader.c',
  'spelling.c',
  'symbols.c',
  'symptom.c',
)
