python = import('python').find_installation(pure: true)
python.install_sources(
  '__init__.py',
  '__main__.py',
  '_batch.py',
  '_config.py',
  '_converge.py',
  '_errors.py',
  '_held_file.py',
  '_program.py',
  '_result.py',
  '_run.py',
  '_sweep.py',
  'py.typed',
  subdir: 'heatsim',
)
python.install_sources(
  'plot/__init__.py',
  'plot/_common.py',
  'plot/_extremes.py',
  'plot/_fields.py',
  'plot/_lines.py',
  'plot/_mesh.py',
  'plot/_picture.py',
  'plot/_sections.py',
  'plot/_series.py',
  subdir: 'heatsim/plot',
)
