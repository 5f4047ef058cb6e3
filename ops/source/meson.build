ops_sources += files('bridge_table.c', 'bridges.c', 'condition.c', 'device_view.c', 'enrolment.c', 'headers.c', 'host_view.c', 'lexer.c', 'macros.c', 'skeleton.c', 'snapshot.c', 'stand_ins.c', 'streams.c', 'stub.c', 'token.c', 'unit.c', 'view.c')
ops_sources += files('bridge_guards.c', 'declarations.c', 'macro_uses.c', 'owner.c', 'scopes.c')
