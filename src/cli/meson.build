cli_sources = files(
  'bench.c',
  'bench_models.c',
  'bench_ranks.c',
  'bench_timing.c',
  'check.c',
  'check_properties.c',
  'chooser.c',
  'devices.c',
  'error_report.c',
  'example.c',
  'extrapolate.c',
  'level_progress.c',
  'materials.c',
  'options.c',
  'paraview.c',
  'progress.c',
  'report.c',
  'run.c',
  'selftest.c',
  'selftest_solvers.c',
  'selftest_stencils.c',
  'signals.c',
  'summary.c',
  'view.c',
  'warnings.c',
)
cli_deps = [feed, libraries['jansson']]
# A program is this, a window and a CUDA back end.
cli = declare_dependency(
  sources: files('main.c'),
  link_with: static_library('heatsim_cli', cli_sources, examples_table, dependencies: cli_deps),
  dependencies: cli_deps,
)
