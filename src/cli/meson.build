cli_sources = files(
  'bench.c',
  'bench_models.c',
  'bench_timing.c',
  'check.c',
  'device.c',
  'devices.c',
  'main.c',
  'materials.c',
  'options.c',
  'progress.c',
  'report.c',
  'run.c',
  'setup.c',
  'signals.c',
  'summary.c',
  'view.c',
)
cli_deps = [core, viewer, dependency('jansson')]
