ops_sources = files('caller.c', 'key.c', 'memo.c', 'options.c')
ops_sources += custom_target(
  'embedded',
  output: 'embedded.c',
  command: [python, files('../tools/embed.py'), meson.project_source_root(), '@OUTPUT@'],
  build_always_stale: true,
)
# libstdc++ is there for its demangler alone.
ops_needs = [base, dependency('libelf'), dependency('threads'), cc.find_library('stdc++')]

subdir('worker')
subdir('elf')
subdir('split')
subdir('source')
subdir('toolchain')
subdir('tensorflow')
subdir('diagnose')
subdir('compile')
subdir('targets')
subdir('project')
subdir('shim')
subdir('commands')

ops = declare_dependency(
  link_with: static_library('ops', ops_sources, dependencies: ops_needs),
  dependencies: ops_needs,
)
