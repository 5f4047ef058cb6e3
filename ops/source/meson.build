ops_sources += files(
  'condition.c',
  'declarations.c',
  'headers.c',
  'macro_uses.c',
  'macros.c',
  'owner.c',
  'scopes.c',
  'skim.c',
  'snapshot.c',
  'staging.c',
  'staging_text.c',
)
