core_sources += files(
  'diagnostics.c',
  'fields.c',
  'layers.c',
  'measures.c',
  'probe_extremes.c',
  'probes.c',
)
