installation = import('python').find_installation(pure: true)
site = installation.get_install_dir()
if not get_option('wheel')
  # On Debian, meson's choice under /usr/local is a folder that Python does not search.
  searched = run_command(
    installation,
    '-c',
    'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\\n")',
    check: true,
  )
  foreach folder : searched.stdout().split('\n')
    if folder.startswith(get_option('prefix') / 'lib')
      site = folder
      break
    endif
  endforeach
endif

install_subdir(
  'opkiln',
  install_dir: site,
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
