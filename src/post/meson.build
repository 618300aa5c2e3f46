core_sources += files(
  'diagnostics.c',
  'fields.c',
  'layers.c',
  'measures.c',
  'outputs.c',
  'probe_extremes.c',
  'probes.c',
)
