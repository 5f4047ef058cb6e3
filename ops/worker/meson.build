worker_sources = files('gpu.c', 'main.c', 'nvrtc.c', 'supervise.c')
