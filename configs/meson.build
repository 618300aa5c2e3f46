# What `heatsim example` offers: each config, followed by its input files.
examples_table = custom_target(
  input: ['bars.cfg', 'board.cfg', 'board.png', 'laser.cfg', 'plate.cfg', 'shaft.cfg', 'weld.cfg'],
  output: 'examples.c',
  command: [find_program('../scripts/embed_examples.py'), '@INPUT@'],
  capture: true,
)
