ops_sources += files('bridge_table.c', 'condition.c', 'headers.c', 'lexer.c', 'macros.c', 'snapshot.c', 'token.c', 'unit.c')
ops_sources += files('stand_ins.c')
