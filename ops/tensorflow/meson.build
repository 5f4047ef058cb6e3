ops_sources += files(
  'bridge_guards.c',
  'bridge_table.c',
  'bridges.c',
  'environment.c',
  'flags.c',
  'framework.c',
  'header_names.c',
  'installation.c',
  'ops.c',
  'python.c',
  'stand_ins.c',
  'symbols.c',
)
