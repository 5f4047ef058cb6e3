worker_sources = files('main.c', 'supervise.c')
