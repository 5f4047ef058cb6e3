client_sources = files(
  'display.c',
  'flags.c',
  'launch.c',
  'main.c',
  'run.c',
  'service.c',
  'session.c',
  'stand_in.c',
)
subdir('python')
client_sources += run_files
client_sources += custom_target(
  'units',
  input: units,
  output: 'units.h',
  command: [python, files('../tools/units.py'), '@INPUT@', '@OUTPUT@'],
)

install_man('man/opkiln.1', 'man/opkilnd.1')
install_data(
  'completions/opkiln.bash',
  rename: 'opkiln',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
install_data('completions/_opkiln', install_dir: get_option('datadir') / 'zsh/site-functions')
