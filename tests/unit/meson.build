# src/ once more, under the address and undefined-behaviour sanitizers, and unoptimised so that it compiles quickly.
# These objects are linked whole, so the linker takes only what they lack, the kernels, from the ordinary libraries.
# The kernels inline so much that, unoptimised and sanitized, one of their files takes many minutes to compile.
sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
fs = import('fs')
sources_without_kernels = []
foreach source : core_sources
  sources_without_kernels += fs.name(fs.parent(source)) == 'cpu' ? [] : source
endforeach
sanitized = {}
foreach name, sources : {'core': sources_without_kernels, 'cli': cli_sources}
  objects = static_library(
    'sanitized_' + name,
    sources,
    c_args: sanitizers + ['-fsanitize=float-cast-overflow', '-g1'],
    override_options: ['optimization=0'],
    dependencies: cli.partial_dependency(compile_args: true, includes: true),
  )
  sanitized += {name: declare_dependency(link_whole: objects, link_args: sanitizers)}
endforeach
sanitizer_options = files('../emulator/sanitizers.c')

executable(
  'heatsim-sanitized',
  sanitizer_options,
  '../../kernels/cuda/absent.c',
  dependencies: [sanitized['cli'], sanitized['core'], cli, no_window],
)

foreach name : unit_tests
  plain = executable('test_' + name, 'test_' + name + '.c', '../../kernels/cuda/absent.c', dependencies: [feed, cmocka])
  test(name, plain)
  checked = executable(
    'test_@0@_sanitized'.format(name),
    sanitizer_options,
    objects: plain.extract_all_objects(recursive: false),
    dependencies: [sanitized['core'], feed, cmocka],
  )
  test(name + '_sanitized', checked, suite: 'slow', timeout: 300)
endforeach
