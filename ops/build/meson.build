ops_sources += files('archs.c', 'build.c', 'device.c', 'flags.c', 'host.c', 'inputs.c', 'kit.c', 'making.c', 'link.c', 'lookup.c', 'nvcc.c', 'parallel.c', 'plan.c', 'tables.c', 'task.c', 'warm.c')
