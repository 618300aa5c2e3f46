# Meson's own search knows only Open MPI before version 1.6.
mpi = dependency('mpi', 'mpich', required: get_option('mpi'), include_type: 'system')
core_deps += mpi
core_sources += files('comm.c', 'halo.c', 'launch.c', 'slab.c', 'sums.c', mpi.found() ? 'mpi.c' : 'absent.c')
