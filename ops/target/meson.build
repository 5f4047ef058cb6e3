ops_sources += files('compiler.c', 'cuda.c', 'gpus.c', 'python.c', 'target.c', 'tensorflow.c')
