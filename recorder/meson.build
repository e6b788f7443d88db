recorder_sources = files('calls.c', 'cues.c', 'folder.c', 'keeper.c', 'members.c', 'pool.c', 'queue.c', 'recorder.c',
                         'redo.c', 'spool.c', 'writer.c')
recorder_needs = on_windows ? [] : [threads]
uploads = transport.found() and jansson.found()
if uploads
  recorder_sources += client_sources + files('sender.c')
  recorder_needs += on_windows ? [transport] : [transport.partial_dependency(compile_args: true), dependency('dl')]
  recorder_needs += jansson
else
  recorder_sources += files('no_sender.c')
endif

recorder = static_library('tickline-recorder', thread_sources, recorder_sources,
                          dependencies: [timeline_inside, recorder_needs],
                          install: not meson.is_subproject())
tickline_recorder_dep = declare_dependency(link_with: recorder, dependencies: [tickline_dep, recorder_needs])
recorder_inside = declare_dependency(dependencies: tickline_recorder_dep, include_directories: private)
meson.override_dependency('tickline-recorder', tickline_recorder_dep)
