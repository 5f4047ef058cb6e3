ops_sources += files('naming.c', 'project.c')
