core_sources += files(
  'expression.c',
  'library.c',
  'problem.c',
  'quadrature.c',
  'scan.c',
  'table.c',
  'units.c',
  'value.c',
)
core_deps += dependency('muparser', version: '>= 2.3.3')
unit_tests += ['expressions', 'means']
