# kernel_checks compares any back end with a scalar loop on the host; checks.h is its interface.
oracles = []
foreach bits : ['32', '64']
  oracles += static_library('oracle_f' + bits, 'oracle.c', c_args: '-DHS_REAL_BITS=' + bits, include_directories: includes)
endforeach
kernel_checks = declare_dependency(
  link_with: static_library(
    'kernel_checks',
    ['checks.c', 'model.c'],
    link_whole: oracles,
    dependencies: [core, cmocka],
  ),
  include_directories: include_directories('.'),
  dependencies: [core, cmocka],
)

# The kernels with AVX-512's vector width but not its instructions, so that their logic is tested on any machine.
wide_kernels = []
foreach bits : ['32', '64']
  wide_kernels += static_library(
    'wide_f' + bits,
    cpu_kernel_sources + files('variants.c'),
    c_args: cpu_args + ['-DHS_REAL_BITS=' + bits, '-DHS_ISA=wide', '-DHS_VECTOR_BYTES=64'],
    override_options: ['optimization=1'],
    include_directories: includes,
    dependencies: system_deps,
  )
endforeach

test_cpu = executable('test_cpu', 'test_cpu.c', link_with: wide_kernels, dependencies: kernel_checks)
test('cpu', test_cpu, env: ['OMP_WAIT_POLICY=passive'], suite: 'slow', priority: 1, timeout: 300) # the longest starts first
