core_sources += files(
  'checkpoint.c',
  'colours.c',
  'dataset.c',
  'files.c',
  'hdf.c',
  'layout.c',
  'picture.c',
  'preview.c',
  'readers.c',
  'recording.c',
  'result.c',
  'settings.c',
  'store.c',
  'ticks.c',
  'tracks.c',
)

# Debian's plain `hdf5` may be the MPI build.
hdf5 = dependency('hdf5-serial', required: false, include_type: 'system')
if not hdf5.found()
  hdf5 = dependency('hdf5', language: 'c', include_type: 'system')
endif
core_deps += hdf5
foreach name : ['libpng', 'cairo', 'glib-2.0', 'zlib']
  core_deps += dependency(name, include_type: 'system')
endforeach
