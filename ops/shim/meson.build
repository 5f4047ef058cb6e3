ops_sources += files(
  'call.c',
  'call_spec.c',
  'deferred.c',
  'listing.c',
  'replay.c',
  'shim.c',
)
