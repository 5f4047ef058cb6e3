source_sources = files(
  'condition.c',
  'headers.c',
  'language.c',
  'macros.c',
  'model_folder.c',
  'skim.c',
  'snapshot.c',
  'staging.c',
  'staging_text.c',
  'tree_root.c',
)
ops_sources += source_sources
