environment = {'FIXTURES': meson.project_source_root() / 'fixtures', 'BUILD': meson.project_build_root(),
               'PYTHONDONTWRITEBYTECODE': '1'}

support = static_library('support', 'support.c', dependencies: [text_dep, cmocka])
support_dep = declare_dependency(link_with: support, dependencies: [http_dep, recorder_inside, cmocka])
faults_dep = declare_dependency(sources: files('faults.c'), link_args: ['-Wl,--wrap=malloc,--wrap=calloc', '-rdynamic'])

foreach path, kind : {
  'timeline/test_cases': [],
  'timeline/test_time_text': [],
  'timeline/test_records': [],
  'timeline/test_jobs': [],
  'timeline/test_clock': [],
  'timeline/test_properties': [],
  'timeline/test_file': ['faults'],
  'recorder/test_recorder': ['faults', 'threads'],
  'store/test_store': ['faults'],
  'store/test_threads': ['threads'],
  'http/test_routes': [],
}
  name = path.split('/')[1]
  program = executable(name, path + '.c', dependencies: [support_dep, 'faults' in kind ? faults_dep : []])
  test(name, program, env: environment, suite: kind, timeout: 600)
endforeach

crash_game = executable('crash_game', 'recorder/crash_game.c', dependencies: recorder_inside)

# Debian's own Python is the one that has its packages.
python = find_program('/usr/bin/python3', 'python3')
foreach path, kind : {
  'http/test_api': ['threads'],
  'http/test_jobs': ['threads'],
  'http/test_live': ['threads'],
  'recorder/test_udp': [],
  'http/test_access': [],
  'http/test_page': ['browser'],
  'http/test_modules': ['browser'],
  'cli/test_archive': [],
  'cli/test_guides': [],
  'http/test_operations': [],
  'cli/test_cli': [],
  'cli/test_push': [],
  'recorder/test_crashes': [],
}
  test(path.split('/')[1], python, args: ['-m', 'unittest', '-v', '-b', 'tests.' + path.replace('/', '.')],
       workdir: meson.project_source_root(), depends: [tickline, examples, crash_game], env: environment,
       suite: kind, timeout: 900)
endforeach

if cc.get_id() == 'clang'
  foreach name : ['tkl', 'records', 'time_text']
    executable('fuzz_' + name, 'fuzz' / name + '.c', dependencies: support_dep, link_args: '-fsanitize=fuzzer',
               build_by_default: false)
  endforeach
endif
