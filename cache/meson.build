cache_sources = files(
  'digest.c',
  'disk.c',
  'index.c',
  'inputs.c',
  'record.c',
  'settings.c',
  'site.c',
  'staging.c',
  'store.c',
  'survey.c',
  'upkeep.c',
  'watch.c',
)
cache_needs = [wire, dependency('libcrypto', version: '>= 1.1.1'), dependency('sqlite3')]

cache = declare_dependency(
  link_with: static_library('cache', cache_sources, dependencies: cache_needs),
  dependencies: cache_needs,
)

# The daemon's side of the cache.
storage_sources = files('../daemon/storage.c', '../daemon/cache_command.c')
