core_sources += files('accuracy.c', 'explicit.c', 'loop.c', 'schedule.c')
