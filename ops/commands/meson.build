ops_sources += files(
  'commands.c',
  'doctor.c',
  'explain.c',
  'init.c',
  'locate.c',
  'trial.c',
  'warm.c',
)
