client_sources = files(
  'display.c',
  'init.c',
  'launch.c',
  'main.c',
  'options.c',
  'run.c',
  'run_folder.c',
  'service.c',
  'session.c',
  'shim.c',
  'silence.c',
  'toolkit.c',
)
subdir('python')
client_sources += run_files
client_sources += custom_target(
  'units',
  input: units,
  output: 'units.h',
  command: [python, files('../tools/units.py'), '@INPUT@', '@OUTPUT@'],
)

# In a wheel, datadir stands for the environment's root, and mandir has no place at all.
share = get_option('wheel') ? get_option('datadir') / 'share' : get_option('datadir')
man = get_option('wheel') ? share / 'man' : get_option('mandir')
install_data('man/opkiln.1', 'man/opkilnd.1', install_dir: man / 'man1')
install_data('completions/opkiln.bash', rename: 'opkiln', install_dir: share / 'bash-completion/completions')
install_data('completions/_opkiln', install_dir: share / 'zsh/site-functions')
