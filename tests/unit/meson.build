foreach name : ['exchange', 'input_list', 'maintenance', 'secrets', 'store']
  test(name, executable(name + '_test', name + '_test.c', dependencies: cache))
endforeach
test('bridges', executable('bridges_test', 'bridges_test.c', dependencies: ops),
     args: files('bridges_test.txt'))
test('diagnose', executable('diagnose_test', 'diagnose_test.c', dependencies: ops))
test('stand_ins', executable('stand_ins_test', 'stand_ins_test.c', dependencies: ops))
foreach name : ['archs', 'call', 'config', 'files', 'gcc_reliance', 'host_eigen', 'project', 'schema']
  test(name, executable(name + '_test', name + '_test.c', dependencies: ops))
endforeach
test('split', executable('split_test', 'split_test.c', dependencies: ops))
test('views', executable('views_test', 'views_test.c', dependencies: ops))
test('streams', executable('streams_test', 'streams_test.c', dependencies: ops))
test('slots', executable('slots_test', 'slots_test.c', '../../daemon/slots.c', dependencies: ops))
# The end-to-end tests compile these themselves; the linter reads their flags from here.
foreach file : ['e2e/faults', 'e2e/stalls', 'oracle/mock_runtime', 'oracle/runner']
  shared_module(file.underscorify(), '../' + file + '.c', build_by_default: false, override_options: ['b_lundef=false'])
endforeach
test('targets', executable('targets_test', 'targets_test.c', dependencies: ops),
     args: files('targets_test.txt'))
# A second copy of the code that reads sources, which reports each basic block that it runs.
counted_sources = source_sources + split_sources + files('../../base/text.c', '../../ops/diagnose/switch_search.c')
foreach name : ['bridge_guards', 'bridges', 'declarations', 'macro_uses', 'owner', 'scopes', 'usings']
  counted_sources += files('../../ops/tensorflow/' + name + '.c')
endforeach
counts = get_option('b_sanitize') == 'none'
counted = []
if counts
  counted = static_library('counted', counted_sources, c_args: '-fsanitize-coverage=trace-pc', dependencies: ops_needs,
                           override_options: ['optimization=0', 'debug=false'])
endif
linear = executable('linear_test', 'linear_test.c', '../bench/conditionals.c', link_whole: counted, dependencies: ops,
                    build_by_default: counts)
if counts
  test('linear', linear)
endif
