install_subdir(
  'opkiln',
  install_dir: import('python').find_installation(pure: true).get_install_dir(),
  install_tag: 'python-runtime',
  exclude_directories: ['__pycache__'],
)

# The command carries the package too, for the Pythons under `opkiln run` that lack it.
run_files = custom_target(
  'run_files',
  output: 'run_files.h',
  command: [python, files('../../tools/run_files.py'), meson.current_source_dir(), '@OUTPUT@'],
  build_always_stale: true,
)
