# Only clang can link this, and run.sh asks for it. Every build lists it, so that clang-tidy reads it.
executable(
  'fuzz',
  'fuzz.c',
  dependencies: core,
  link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=hs_value_scan'],
  build_by_default: false,
)
