core_sources += files('error.c', 'memory.c', 'worker.c')
