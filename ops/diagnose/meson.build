ops_sources += files(
  'absent_header.c',
  'compiler_error.c',
  'default_stream.c',
  'device_code.c',
  'failure.c',
  'finding.c',
  'linkage.c',
  'loader.c',
  'pasted.c',
  'symptom.c',
  'unresolved.c',
  'verify.c',
)
