ops_sources += files(
  'call_spec.c',
  'compiling.c',
  'deferred.c',
  'journal.c',
  'linking.c',
  'listing.c',
  'nvcc_answers.c',
  'real_compiler.c',
  'record.c',
  'replay.c',
  'shim.c',
)
