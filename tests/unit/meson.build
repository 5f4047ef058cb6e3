foreach name : ['exchange', 'inputs', 'store', 'upkeep']
  test(name, executable(name + '_test', name + '_test.c', dependencies: cache))
endforeach
