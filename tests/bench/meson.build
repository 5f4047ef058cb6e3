executable('split_bench', 'split.c', dependencies: ops)
executable('conditionals_bench', 'conditionals.c', 'conditionals_main.c', dependencies: ops)
