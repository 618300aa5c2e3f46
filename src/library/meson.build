# The library links the same objects as the program. Its version script hides all their names, and absent.c keeps MPI out.
library_sources = files('api.c', 'inputs.c', 'readings.c', 'session.c', 'stepping.c', '../comm/absent.c')
library_header = files('heatsim.h')
library_exports = files('exports.map')
library_link_args = ['-Wl,--as-needed', '-Wl,--no-undefined', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map']
