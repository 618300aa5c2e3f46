cuda_backend = declare_dependency(sources: files('absent.c'))
