foreach name : ['exchange', 'input_list', 'maintenance', 'secrets', 'store']
  test(name, executable(name + '_test', name + '_test.c', dependencies: cache))
endforeach
test('bridges', executable('bridges_test', 'bridges_test.c', dependencies: ops),
     args: files('bridges_test.txt'))
test('diagnose', executable('diagnose_test', 'diagnose_test.c', dependencies: ops))
test('stand_ins', executable('stand_ins_test', 'stand_ins_test.c', dependencies: ops))
foreach name : ['archs', 'call', 'config', 'files', 'project', 'schema']
  test(name, executable(name + '_test', name + '_test.c', dependencies: ops))
endforeach
test('split', executable('split_test', 'split_test.c', dependencies: ops))
test('streams', executable('streams_test', 'streams_test.c', dependencies: ops))
test('slots', executable('slots_test', 'slots_test.c', '../../daemon/slots.c', dependencies: ops))
# The end-to-end tests compile these themselves; the linter reads their flags from here.
foreach file : ['e2e/faults', 'e2e/stalls', 'oracle/mock_runtime', 'oracle/runner']
  shared_module(file.underscorify(), '../' + file + '.c', build_by_default: false, override_options: ['b_lundef=false'])
endforeach
test('targets', executable('targets_test', 'targets_test.c', dependencies: ops),
     args: files('targets_test.txt'))
