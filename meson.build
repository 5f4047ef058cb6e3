project(
  'opkiln',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

if host_machine.system() != 'linux'
  error('opkiln runs on Linux only; on Windows, install it inside WSL2.')
endif
# After that check, which must not need a compiler.
add_languages('c', native: false)

add_project_arguments('-D_GNU_SOURCE', '-Wno-missing-field-initializers', language: 'c')
cc = meson.get_compiler('c')
if cc.get_id() == 'clang'
  # It takes a variable that exists for its clean-up, such as a held lock, to be unused.
  add_project_arguments('-Wno-unused-variable', language: 'c')
endif
python = find_program('python3')
glib = dependency('glib-2.0', version: '>= 2.68', required: false)
if not glib.found()
  error(
    'A build from source needs pkg-config and the development files of GLib 2.68 or later.',
    'Where those cannot be had, as on RHEL 8, run `make wheel` in the checkout and install the',
    'wheel from dist/. That needs micromamba, and no root. See docs/install.md.',
  )
endif
jansson = dependency('jansson', version: '>= 2.12')

build_id = custom_target(
  'build_id',
  output: 'build_id.h',
  command: [python, files('tools/build_id.py'), meson.project_source_root(), meson.project_version(), '@OUTPUT@'],
  build_always_stale: true,
)

subdir('base')
subdir('ops')
subdir('cache')
subdir('daemon')
subdir('client')

# The three programs find each other by lying in one folder, installed or not.
opkiln = executable('opkiln', client_sources, dependencies: base, install: true)
opkilnd = executable(
  'opkilnd',
  daemon_sources,
  dependencies: [ops, cache, libuv],
  install: true,
)
opkiln_worker = executable(
  'opkiln-worker',
  worker_sources,
  dependencies: [base, cc.find_library('dl', required: false)],
  install: true,
)

if get_option('tests')
  subdir('tests/unit')
  subdir('tests/bench')
endif
if get_option('fuzz')
  subdir('tests/fuzz')
endif
