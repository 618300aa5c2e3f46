viewer_sources = files(
  'camera.c',
  'feed/brush.c',
  'feed/describe.c',
  'feed/looker.c',
  'feed/play.c',
  'feed/probing.c',
  'feed/replay.c',
  'feed/watch.c',
  'link.c',
  'scene.c',
  'traces.c',
)

if has_viewer
  viewer_sources += files(
    'window/capture.c',
    'window/controls.c',
    'window/easel.c',
    'window/field.c',
    'window/figures.cpp',
    'window/gl.c',
    'window/gui.cpp',
    'window/layout.cpp',
    'window/notes.cpp',
    'window/sidebar.cpp',
    'window/stage.cpp',
    'window/viewer.c',
  )
  # The shader's lines, as C string literals.
  viewer_sources += custom_target(
    input: 'window/field.frag',
    output: 'field.frag.inc',
    command: ['sed', 's/.*/"&" NEWLINE/', '@INPUT@'],
    capture: true,
  )
else
  viewer_sources += files('window/absent.c')
endif

viewer = declare_dependency(
  link_with: static_library(
    'heatsim_viewer',
    viewer_sources,
    cpp_args: ['-fno-exceptions', '-Wshadow'],
    dependencies: [core] + viewer_deps,
  ),
  include_directories: include_directories('.'),
)
