ops_sources += files('bridge_table.c', 'bridges.c', 'condition.c', 'headers.c', 'macros.c', 'snapshot.c', 'staging.c', 'staging_text.c', 'stand_ins.c', 'streams.c', 'unit.c')
ops_sources += files('bridge_guards.c', 'declarations.c', 'macro_uses.c', 'owner.c', 'scopes.c')
