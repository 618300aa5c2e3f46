core_sources += files(
  'energy_check.c',
  'loop.c',
  'probe_reader.c',
  'sampling.c',
  'smooth_loads.c',
)
