timeline_sources = files(
  'anchors.c', 'append.c', 'array.c', 'block.c', 'codec.c', 'days.c', 'entry.c', 'error.c', 'file_open.c',
  'file_scan.c', 'file_write.c', 'frames.c', 'id.c', 'index.c', 'intervals.c', 'live.c', 'lookup.c', 'pace.c', 'periods.c', 'seek.c',
  'skeleton.c', 'snap.c', 'spans.c', 'stored.c', 'stretches.c', 'summary.c', 'time_text.c', 'timeline.c',
  'to_frame.c', 'utf8.c', 'video.c', 'walk.c',
)
timeline_sources += on_windows ? files('disk_windows.c') : files('children.c', 'disk.c')
timeline_sources += files('clock/tickline_audit.c', 'clock/tickline_clock.c')

timeline_needs = [zlib, on_windows ? [] : threads]
timeline = static_library('tickline', timeline_sources, include_directories: private, dependencies: timeline_needs,
                          install: not meson.is_subproject())
tickline_dep = declare_dependency(link_with: timeline, include_directories: public, dependencies: timeline_needs)
timeline_inside = declare_dependency(dependencies: tickline_dep, include_directories: private)
meson.override_dependency('tickline', tickline_dep)
