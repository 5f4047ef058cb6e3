ops_sources += files(
  'archs.c',
  'compiler.c',
  'cuda.c',
  'gpus.c',
)
