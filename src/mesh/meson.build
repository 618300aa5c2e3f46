core_sources += files(
  'build.c',
  'grid_lines.c',
  'mesh.c',
  'paint.c',
  'patches.c',
  'probe_sites.c',
  'remap.c',
  'sampler.c',
  'shapes.c',
  'stencils.c',
)
unit_tests += ['bits']
