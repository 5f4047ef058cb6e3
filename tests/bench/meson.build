executable('split_bench', 'split.c', dependencies: ops)
