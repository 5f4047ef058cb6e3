libuv = dependency('libuv', version: '>= 1.30')
daemon_sources = files(
  'children.c',
  'connection.c',
  'flight.c',
  'mailbox.c',
  'main.c',
  'request.c',
  'server.c',
  'services.c',
  'slots.c',
  'systemd.c',
)
units = files('units/opkiln.socket', 'units/opkiln.service.in')
