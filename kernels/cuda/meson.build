# The emulator builds the same files. The last two lists are compiled once per precision.
cuda_common_sources = ['devices', 'runtime'] + (has_viewer ? ['textures'] : [])
cuda_algebra_sources = ['algebra', 'tasks']
cuda_host_sources = ['cell_stepper', 'coefficients', 'drives', 'engine', 'reducer', 'uniform_stepper']
cuda_kernel_sources = ['conductance', 'extremes', 'one_step', 'uniform', 'wavefront']

has_cuda = add_languages('cuda', required: get_option('cuda'), native: false)
if not has_cuda
  cuda_backend = declare_dependency(sources: files('absent.c'))
  subdir_done()
endif

# Meson 1.0 does not see which headers a .cu file includes. So nvcc compiles copies, made afresh when one changes.
cuda_kernel_headers = files(
  '../../src/base/blocks.h',
  '../../src/base/grid.h',
  '../numerics/extremes.h',
  '../numerics/formulas.h',
  '../numerics/inline.h',
  '../numerics/real.h',
  '../numerics/stencil.h',
  'drive.cuh',
  'extremes.cuh',
  'kernel.cuh',
  'lanes.cuh',
  'passes.cuh',
)
cuda_host_headers = cuda_kernel_headers + files(
  '../../src/base/error.h',
  '../../src/base/memory.h',
  '../../src/base/curve.h',
  '../algebra.h',
  '../backend.h',
  '../numerics/balance.h',
  '../numerics/kirchhoff.h',
  '../numerics/laws.h',
  '../numerics/multigrid.h',
  '../numerics/site.h',
  'cell_stepper.cuh',
  'inputs.cuh',
  'reducer.cuh',
  'runtime.cuh',
  'stepper.cuh',
  'tasks.cuh',
  'uniform_stepper.cuh',
)

cuda_args = ['-std=c++17', '--fmad=false', '--ftz=false', '-Xcompiler=-fopenmp', '-Wno-deprecated-gpu-targets']
if get_option('werror')
  cuda_args += ['--Werror=all-warnings', '-Xcompiler=-Werror']
endif

# Files without kernels go straight to the host's compiler.
cuda_arch = '-arch=' + get_option('gpu_arch')
cuda_parts = []
foreach part : [
  ['kernels_f32', cuda_kernel_sources, cuda_kernel_headers, ['-DHS_REAL_BITS=32', cuda_arch]],
  ['kernels_f64', cuda_kernel_sources, cuda_kernel_headers, ['-DHS_REAL_BITS=64', cuda_arch]],
  ['host_f32', cuda_host_sources, cuda_host_headers, ['-DHS_REAL_BITS=32', '--x=c++']],
  ['host_f64', cuda_host_sources, cuda_host_headers, ['-DHS_REAL_BITS=64', '--x=c++']],
  ['tasks', ['tasks'], cuda_host_headers, [cuda_arch]],
  ['algebra', ['algebra'], cuda_host_headers, ['-DHS_REAL_BITS=64', '--x=c++']],
  ['common', cuda_common_sources, cuda_host_headers, ['--x=c++']],
]
  copies = []
  foreach name : part[1]
    copies += custom_target(
      input: name + '.cu',
      output: '@0@_@1@.cu'.format(name, part[0]),
      depend_files: part[2],
      command: ['cp', '@INPUT@', '@OUTPUT@'],
    )
  endforeach
  cuda_parts += static_library('cuda_' + part[0], copies, cuda_args: cuda_args + part[3], include_directories: includes)
endforeach

# The parts call each other, so they make one library. There is no dependency('cuda'), which would link the shared
# runtime; left alone, nvcc links the static one.
cuda_backend = declare_dependency(link_with: static_library('heatsim_cuda', link_whole: cuda_parts), dependencies: system_deps)
