ops_sources += files(
  'archs.c',
  'compiler.c',
  'compiler_words.c',
  'cuda.c',
  'cuda_search.c',
  'device_compiler.c',
  'gpus.c',
  'nvcc_advice.c',
  'packages.c',
  'worker.c',
)
