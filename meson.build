project(
  'heatsim',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
# Contraction stays off so that only the formulas' own fma is fused, and every device gives the same bits.
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DHS_VERSION="@0@"'.format(meson.project_version()),
  '-ffp-contract=off',
  '-fno-math-errno',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  language: 'c',
)

includes = include_directories('src', 'kernels')
system_deps = [dependency('openmp'), dependency('threads'), cc.find_library('m')]

# Each folder adds its files and libraries to these.
core_sources = []
core_parts = []
core_deps = system_deps
unit_tests = [] # each names a tests/unit/test_NAME.c

viewer_deps = []
has_viewer = add_languages('cpp', required: get_option('viewer'), native: false)
foreach name : ['glfw3', 'epoxy', 'imgui', 'fontconfig']
  viewer_deps += dependency(name, required: get_option('viewer'), include_type: 'system')
  has_viewer = has_viewer and viewer_deps[-1].found()
endforeach
if not has_viewer
  viewer_deps = []
endif

subdir('src/base')
subdir('src/problem')
subdir('src/config')
subdir('src/model')
subdir('src/comm')
subdir('src/solve')
subdir('src/io')
subdir('kernels/cpu')
subdir('kernels/cuda') # sets cuda_backend, which is linked apart so that the tests can put the emulated one in its place

core_library = static_library(
  'heatsim',
  core_sources,
  include_directories: includes,
  link_whole: core_parts,
  dependencies: core_deps,
)
core = declare_dependency(link_with: core_library, include_directories: includes, dependencies: core_deps)

subdir('viz')
subdir('src/cli')
executable('heatsim', dependencies: [cli, window, cuda_backend], install: true)

if get_option('tests')
  cmocka = dependency('cmocka')
  subdir('tests/unit')
  subdir('tests/kernels')
  subdir('tests/emulator')
  subdir('tests/viewer')
endif
