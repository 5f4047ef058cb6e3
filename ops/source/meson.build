ops_sources += files(
  'condition.c',
  'headers.c',
  'language.c',
  'macros.c',
  'skim.c',
  'snapshot.c',
  'staging.c',
  'staging_text.c',
  'tree_root.c',
)
