ops_sources += files(
  'bridge_guards.c',
  'bridge_table.c',
  'bridges.c',
  'environment.c',
  'framework.c',
  'installation.c',
  'python.c',
  'stand_ins.c',
)
