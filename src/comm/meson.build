core_sources += files('halo.c')
