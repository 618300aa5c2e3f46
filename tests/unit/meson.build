foreach name : unit_tests
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [feed, cmocka]))
endforeach
