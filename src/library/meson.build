# The library links the same objects as the program. Its version script hides all their names, and absent.c keeps MPI out.
library_sources = files('api.c', 'inputs.c', 'linear_system.c', 'readings.c', 'session.c', 'stepping.c', '../comm/absent.c')
library_exports = files('exports.map')
library_link_args = ['-Wl,--as-needed', '-Wl,--no-undefined', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map']

install_headers('heatsim.h')
import('pkgconfig').generate(
  name: 'heatsim',
  description: 'A heat-conduction simulation that another program steps',
  version: meson.project_version(),
  libraries: ['-L${libdir}', '-lheatsim'],
)
