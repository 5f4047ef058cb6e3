# Each NAME_fuzz.c is a libFuzzer target, with its seeds in NAME/. `make fuzz` runs them.
fuzzers = []
listing = run_command('find', meson.current_source_dir(), '-name', '*_fuzz.c', '-printf', '%f\n', check: true)
foreach source : listing.stdout().split()
  fuzzers += executable(
    source.substring(0, -2),
    source,
    dependencies: [ops, cache],
    link_args: '-fsanitize=fuzzer',
  )
endforeach
if fuzzers.length() > 0
  alias_target('fuzzers', fuzzers)
endif
