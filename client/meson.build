client_sources = files(
  'display.c',
  'flags.c',
  'launch.c',
  'main.c',
  'service.c',
  'session.c',
  'stand_in.c',
)
client_sources += custom_target(
  'units',
  input: units,
  output: 'units.h',
  command: [python, files('../tools/units.py'), '@INPUT@', '@OUTPUT@'],
)
