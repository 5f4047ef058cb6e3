# The three programs find each other by lying in one folder, installed or not.
opkiln = executable('opkiln', client_sources, dependencies: wire, install: true)
opkilnd = executable(
  'opkilnd',
  daemon_sources,
  storage_sources,
  dependencies: [ops, cache, libuv],
  install: true,
)
opkiln_worker = executable(
  'opkiln-worker',
  worker_sources,
  dependencies: [wire, cc.find_library('dl', required: false)],
  install: true,
)
