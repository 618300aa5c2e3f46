core_sources += files(
  'dependency_lock.c',
  'error.c',
  'memory.c',
  'memory_limits.c',
  'phrase.c',
  'reductions.c',
  'sort.c',
  'text_file.c',
  'worker.c',
)
unit_tests += ['memory_limits']
