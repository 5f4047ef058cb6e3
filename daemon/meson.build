libuv = dependency('libuv', version: '>= 1.30')
# From top to bottom: a file includes and calls only those after it.
daemon_sources = files(
  'main.c',
  'server.c',
  'handler.c',
  'cache_command.c',
  'storage_stats.c',
  'storage_remote.c',
  'storage.c',
  'uploads.c',
  'transfers.c',
  'http.c',
  'libcurl.c',
  'services.c',
  'status.c',
  'idle_queue.c',
  'flight.c',
  'children.c',
  'held_worker.c',
  'request.c',
  'connection.c',
  'mailbox.c',
  'loop_thread.c',
  'slots.c',
  'systemd.c',
)
units = files('units/opkiln.socket', 'units/opkiln.service.in')
