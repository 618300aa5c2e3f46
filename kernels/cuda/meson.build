# The emulator builds the same files. The last two lists are compiled once per precision.
cuda_common_sources = ['devices', 'runtime'] + (has_viewer ? ['textures'] : [])
cuda_algebra_sources = ['algebra', 'tasks']
cuda_host_sources = ['cell_stepper', 'coefficients', 'load_uploads', 'engine', 'reducer', 'uniform_stepper']
cuda_kernel_sources = ['conductance', 'extremes', 'one_step', 'uniform', 'wavefront']

has_cuda = not get_option('cuda').disabled() and add_languages('cuda', required: false, native: false)
nvcc = find_program(has_cuda ? meson.get_compiler('cuda').cmd_array()[-1] : 'nvcc', required: false)
if not has_cuda
  why_no_cuda = get_option('cuda').disabled() ? 'it is disabled' : 'it needs nvcc on the PATH'
  if nvcc.found() and not get_option('cuda').disabled()
    # Meson does not say why it turned a compiler down, so nvcc is given an empty file and quoted.
    trial = run_command(nvcc, '-x', 'cu', '-c', '/dev/null', '-o', meson.current_build_dir() / 'trial.o', check: false)
    why_no_cuda = 'nvcc is there, but cannot compile a program'
    warning(
      why_no_cuda + '.',
      trial.returncode() == 0 ? 'meson-logs/meson-log.txt says why.' : 'It says:\n\n' + trial.stderr().strip(),
      '\n\nIf it rejects the version of GCC, install one that it takes, and set up a new build folder with\n',
      '   NVCC_PREPEND_FLAGS="-ccbin g++-12" (or that version) in the environment of every build.\n',
    )
  endif
  if get_option('cuda').enabled()
    error('CUDA was asked for, but', why_no_cuda)
  endif
  cuda_backend = declare_dependency(sources: files('absent.c'))
  subdir_done()
endif

# Names such as sm_90. nvcc has `native` only from version 11.6, and fails on a card that is newer than itself.
gpu_arch = get_option('gpu_arch')
if gpu_arch == 'native'
  gpu_arch = run_command(files('../../scripts/gpu-arch.sh'), nvcc.full_path(), check: true).stdout().strip()
endif
gpu_names = gpu_arch.split(',')
cuda_arch = ['-arch=' + gpu_arch]
if gpu_arch.startswith('all')
  gpu_names = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
elif gpu_names.length() > 1
  cuda_arch = []
  foreach name : gpu_names
    ptx = name.replace('sm_', 'compute_')
    cuda_arch += ['-gencode=arch=@0@,code=@1@'.format(ptx, name), '-gencode=arch=@0@,code=@0@'.format(ptx)]
  endforeach
endif

# devices.cu tells from these whether the driver will have to compile the kernels for a card.
gpu_numbers = []
foreach name : gpu_names
  gpu_numbers += name.split('_')[-1].strip('af')
endforeach
configure_file(
  output: 'cuda_architectures.h',
  configuration: {
    'HS_CUDA_ARCHITECTURES': ', '.join(gpu_numbers),
    'HS_CUDA_MACHINE_CODE': gpu_arch.startswith('compute_') ? 0 : 1,
  },
)

# Meson 1.0 does not see which headers a .cu file includes. So nvcc compiles copies, made afresh when one changes.
cuda_kernel_headers = files(
  '../../src/base/blocks.h',
  '../../src/base/curve.h',
  '../../src/base/grid.h',
  '../numerics/boundary_law.h',
  '../numerics/boundary_laws.h',
  '../numerics/extremes.h',
  '../numerics/face_step.h',
  '../numerics/laws.h',
  '../numerics/surface.h',
  '../numerics/formulas.h',
  '../numerics/inline.h',
  '../numerics/real.h',
  '../numerics/stencil.h',
  'step_loads.cuh',
  'extremes.cuh',
  'kernel.cuh',
  'lanes.cuh',
  'passes.cuh',
)
cuda_host_headers = cuda_kernel_headers + files(
  '../../src/base/error.h',
  '../../src/base/memory.h',
  '../algebra.h',
  '../backend.h',
  '../numerics/balance.h',
  '../numerics/conduction.h',
  '../numerics/kirchhoff.h',
  '../numerics/metrics.h',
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

# Files without kernels go straight to the host's compiler. HS_GPU_ARCH rebuilds devices.cu when its header changes.
cuda_parts = []
foreach part : [
  ['kernels_f32', cuda_kernel_sources, cuda_kernel_headers, ['-DHS_REAL_BITS=32', cuda_arch]],
  ['kernels_f64', cuda_kernel_sources, cuda_kernel_headers, ['-DHS_REAL_BITS=64', cuda_arch]],
  ['host_f32', cuda_host_sources, cuda_host_headers, ['-DHS_REAL_BITS=32', '--x=c++']],
  ['host_f64', cuda_host_sources, cuda_host_headers, ['-DHS_REAL_BITS=64', '--x=c++']],
  ['tasks', ['tasks'], cuda_host_headers, [cuda_arch]],
  ['algebra', ['algebra'], cuda_host_headers, ['-DHS_REAL_BITS=64', '--x=c++']],
  ['common', cuda_common_sources, cuda_host_headers, ['--x=c++', '-DHS_GPU_ARCH=' + '_'.join(gpu_names)]],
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
  cuda_parts += static_library(
    'cuda_' + part[0],
    copies,
    cuda_args: cuda_args + part[3],
    include_directories: includes,
    dependencies: has_viewer and part[0] == 'common' ? dependency('epoxy').partial_dependency(compile_args: true) : [],
  )
endforeach

# The parts call each other, so they make one library. There is no dependency('cuda'), which would link the shared
# runtime; left alone, nvcc links the static one.
cuda_backend = declare_dependency(link_with: static_library('heatsim_cuda', link_whole: cuda_parts), dependencies: system_deps)
