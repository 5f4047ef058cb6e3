ops_sources = files('caller.c', 'commands.c', 'files.c', 'probe.c', 'spec.c')
ops_sources += custom_target(
  'embedded',
  output: 'embedded.c',
  command: [python, files('../tools/embed.py'), meson.project_source_root(), '@OUTPUT@'],
  build_always_stale: true,
)
# libstdc++ is there for its demangler alone.
ops_needs = [wire, dependency('libelf'), dependency('threads'), cc.find_library('stdc++')]

subdir('source')
subdir('split')
subdir('target')
subdir('build')
subdir('project')
subdir('diagnose')
subdir('worker')

ops = declare_dependency(
  link_with: static_library('ops', ops_sources, dependencies: ops_needs),
  dependencies: ops_needs,
)
