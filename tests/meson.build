environment = {'FIXTURES': meson.project_source_root() / 'fixtures', 'BUILD': meson.project_build_root(),
               'PYTHONDONTWRITEBYTECODE': '1'}

support = static_library('support', 'support.c', 'random_match.c', 'store/edits.c', dependencies: [store_dep, cmocka])
support_dep = declare_dependency(link_with: support, dependencies: [http_dep, recorder_inside, cmocka])
faults_dep = declare_dependency(sources: files('faults.c', 'power.c'), link_args: ['-Wl,--wrap=malloc,--wrap=calloc', '-rdynamic'])

# Debian's own Python is the one that has its packages.
python = find_program('/usr/bin/python3', 'python3')
# A test of the kind 'stores' runs a second time, on PostgreSQL.
on_postgres = ['-m', 'tests.postgres']

foreach path, kind : {
  'timeline/test_cases': [],
  'base/test_time_text': [],
  'formats/test_records': [],
  'formats/test_quick': [],
  'timeline/query/test_navigation': [],
  'timeline/ingest/test_dates': [],
  'timeline/ingest/test_correct': [],
  'timeline/ingest/test_thin_frames': [],
  'base/test_index': [],
  'timeline/clock/test_clock': [],
  'timeline/test_properties': [],
  'timeline/model/test_load': [],
  'timeline/query/test_hud': [],
  'timeline/query/test_edges': [],
  'timeline/query/test_map': ['threads'],
  'timeline/tkl/test_file': ['faults'],
  'recorder/test_recorder': ['faults', 'threads'],
  'recorder/test_process': [],
  'recorder/test_pool': ['faults', 'threads'],
  'store/test_store': ['faults', 'stores'],
  'store/sqlite/test_journal': ['faults'],
  'store/test_power': ['faults'],
  'store/test_threads': ['threads', 'stores'],
  'http/routes/test_routes': [],
}
  name = path.split('/')[-1]
  program = executable(name, path + '.c', dependencies: [support_dep, 'faults' in kind ? faults_dep : []])
  test(name, program, env: environment, suite: kind, timeout: 600)
  if 'stores' in kind and libpq.found()
    test(name + '_postgres', python, args: [on_postgres, program], workdir: meson.project_source_root(),
         env: environment, suite: kind, timeout: 600)
  endif
endforeach

viewer_replay = executable('viewer_replay', 'cli/viewer_replay.c', dependencies: cli_dep)
driver = executable('driver', 'bindings/driver.c', dependencies: tickline_dep)
recording = executable('recording', 'bindings/recording.c', dependencies: tickline_recorder_dep)
crash_game = executable('crash_game', 'recorder/crash_game.c', dependencies: recorder_inside)

foreach path, kind : {
  'http/routes/test_api': ['threads', 'stores'],
  'http/routes/test_queries': ['threads', 'stores'],
  'http/routes/test_live': ['threads', 'stores'],
  'http/routes/test_claims': ['threads', 'stores'],
  'http/routes/test_corrections': ['threads', 'stores'],
  'http/routes/test_annotations': ['threads', 'stores'],
  'recorder/test_udp': [],
  'http/routes/test_batches': ['threads', 'stores'],
  'http/server/test_overload': [],
  'recorder/test_rooms_at_once': ['threads'],
  'test_rooms': [],
  'bindings/test_c': [],
  'http/server/test_access': [],
  'http/server/test_scopes': ['stores'],
  'http/routes/test_reports': ['stores'],
  'http/routes/test_local_days': ['stores'],
  'http/routes/test_arrays': [],
  'cli/test_changes': ['threads', 'stores'],
  'cli/test_thin': ['stores'],
  'http/server/test_protocol': [],
  'http/server/test_fairness': ['threads'],
  'store/test_damage': ['stores'],
  'http/page/test_home': ['browser'],
  'http/page/test_match': ['browser'],
  'http/page/test_desk': ['browser'],
  'http/page/test_upload': ['browser'],
  'http/page/test_overlay': ['browser'],
  'http/page/test_firefox': ['browser'],
  'http/page/test_modules': ['browser'],
  'http/routes/test_generated': ['browser'],
  'cli/test_archive': ['stores'],
  'cli/test_whole': ['stores'],
  'cli/test_tables_in_archive': [],
  'store/postgres/test_cluster': ['threads', 'postgres'],
  'store/postgres/test_failover': ['postgres'],
  'cli/test_copy': ['postgres'],
  'cli/test_guides': ['stores'],
  'packaging/test_symbols': [],
  'http/server/test_operations': [],
  'cli/test_cli': [],
  'formats/test_games': [],
  'formats/test_tables': [],
  'formats/test_servers': ['stores'],
  'formats/test_logs': [],
  'cli/test_hud_commands': [],
  'cli/test_correct_commands': [],
  'cli/test_push': [],
  'recorder/test_crashes': [],
}
  unittest = ['-m', 'unittest', '-v', '-b', 'tests.' + path.replace('/', '.')]
  runs = 'postgres' in kind and not libpq.found() ? {} : {'': unittest}
  if 'stores' in kind and libpq.found()
    runs += {'_postgres': [on_postgres, python.full_path(), unittest]}
  endif
  foreach suffix, arguments : runs
    test(path.split('/')[-1] + suffix, python, args: arguments, workdir: meson.project_source_root(),
         depends: [tickline, examples, crash_game, driver, recording, viewer_replay, shared_libraries],
         env: environment, suite: kind, timeout: 900)
  endforeach
endforeach

executable('bench_load', 'bench/load.c', dependencies: timeline_inside)
executable('bench_recorder', 'bench/recorder.c', dependencies: tickline_recorder_dep)

executable('bench_mapper', 'bench/mapper.c', dependencies: tickline_dep)
executable('bench_rooms', 'bench/rooms.c', dependencies: tickline_recorder_dep)

if cc.get_id() == 'clang'
  foreach name : ['tkl', 'records', 'time_text']
    executable('fuzz_' + name, 'fuzz' / name + '.c', dependencies: support_dep, link_args: '-fsanitize=fuzzer',
               build_by_default: false)
  endforeach
  foreach name : ['server_log', 'slippi', 'spring', 'quakeworld']
    executable('fuzz_' + name, 'fuzz/records.c', c_args: '-DGAME=&TL_' + name.to_upper(), dependencies: support_dep,
               link_args: '-fsanitize=fuzzer', build_by_default: false)
  endforeach
endif
