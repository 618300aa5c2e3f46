core_sources += files(
  'assembly.c',
  'boundary_values.c',
  'conditions.c',
  'conduction.c',
  'connectivity.c',
  'convection.c',
  'enthalpy.c',
  'exchange.c',
  'face_sampling.c',
  'gaussian.c',
  'initial.c',
  'limits.c',
  'snapshot.c',
  'sources.c',
  'terms.c',
  'uniform.c',
)
unit_tests += ['terms']
