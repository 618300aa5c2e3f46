core_sources += files(
  'chip.c',
  'export.c',
  'flags.c',
  'floorplan.c',
  'grid.c',
  'import.c',
  'layers.c',
  'new_file.c',
  'region_names.c',
  'trace.c',
  'words.c',
  'writer.c',
)
