ops_sources += files(
  'build.c',
  'commands.c',
  'compiler.c',
  'doctor.c',
  'explain.c',
  'init.c',
  'locate.c',
  'report.c',
  'toolkit.c',
  'trial.c',
  'warm.c',
  'why.c',
)
