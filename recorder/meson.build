recorder_sources = files('queue.c', 'recorder.c', 'spool.c', 'stamp.c', 'system.c')
recorder_needs = [threads]
if curl.found() and jansson.found()
  recorder_sources += files('client.c', 'live_upload.c', 'uploader.c')
  recorder_needs += [curl, jansson]
else
  recorder_sources += files('no_upload.c')
endif

recorder = static_library('tickline-recorder', recorder_sources, dependencies: [timeline_inside, recorder_needs],
                          install: not meson.is_subproject())
tickline_recorder_dep = declare_dependency(link_with: recorder, dependencies: [tickline_dep, recorder_needs])
recorder_inside = declare_dependency(dependencies: tickline_recorder_dep, include_directories: private)
