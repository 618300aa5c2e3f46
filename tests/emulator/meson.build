# The CUDA back end's own source, compiled as plain C++ against an emulated runtime, under the sanitizers.
add_languages('cpp', native: false)
emulator_includes = [includes, include_directories('include')]
emulated_options = ['cpp_std=c++17', 'optimization=1']
emulated_args = sanitizers + ['-g1', '-ffp-contract=off', '-fno-strict-aliasing', '-Wno-unknown-pragmas']
# A kernel's local arrays stand for registers. UBSan checks their bounds at a fraction of the cost.
if meson.get_compiler('cpp').get_id() == 'gcc'
  emulated_args += ['--param=asan-stack=0', '-Wno-unused-command-line-argument'] # the second is for clang-tidy
endif

emulated_parts = [
  # The fibers switch stacks behind the sanitizers' backs.
  static_library(
    'emulator',
    ['runtime.cpp', 'threads.cpp'] + (has_viewer ? ['textures.cpp'] : []),
    dependencies: viewer_deps,
    cpp_args: '-fno-sanitize=all',
    override_options: emulated_options,
    include_directories: emulator_includes,
  ),
]
foreach part : [
  ['common', cuda_common_sources, []],
  ['f32', cuda_host_sources + cuda_kernel_sources, ['-DHS_REAL_BITS=32']],
  ['f64', cuda_host_sources + cuda_kernel_sources + cuda_algebra_sources, ['-DHS_REAL_BITS=64']],
]
  as_cpp = []
  foreach source : part[1]
    as_cpp += configure_file(
      input: 'as_cpp.in',
      output: '@0@_@1@.cpp'.format(source, part[0]),
      configuration: {'SOURCE': source},
    )
  endforeach
  emulated_parts += static_library(
    'emulated_' + part[0],
    as_cpp,
    cpp_args: emulated_args + part[2],
    override_options: emulated_options,
    include_directories: emulator_includes,
    dependencies: system_deps + viewer_deps,
  )
endforeach
emulated_backend = declare_dependency(sources: 'sanitizers.c', link_whole: emulated_parts, link_args: sanitizers)

cuda_tests = [
  ['cuda_emulated', 'test_cuda.c', emulated_backend, []],
  ['cuda_machines', 'test_machines.c', emulated_backend, []],
]
if has_cuda
  cuda_tests += [['cuda_gpu', 'test_cuda.c', cuda_backend, ['-DON_GPU']]]
endif
foreach t : cuda_tests
  program = executable('test_' + t[0], [t[1], 'support.c'], c_args: t[3], dependencies: [kernel_checks, t[2]])
  test(t[0], program, suite: 'slow', timeout: 600)
endforeach

test('cost', executable('test_cost', 'test_cost.c', dependencies: [core, cmocka]))

strictness = executable(
  'test_strictness',
  ['test_strictness.cpp', 'sanitizers.c'],
  cpp_args: emulated_args,
  link_args: sanitizers,
  link_with: emulated_parts[0],
  override_options: emulated_options,
  include_directories: emulator_includes,
  dependencies: cmocka,
)
test('emulator', strictness)

executable('heatsim-emulated', dependencies: [cli, window, emulated_backend])
