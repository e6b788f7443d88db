timeline_sources = files(
  'clock/tickline_audit.c',
  'clock/tickline_clock.c',
  'ingest/append.c',
  'ingest/rules.c',
  'ingest/timing.c',
  'ingest/to_frame.c',
  'model/anchors.c',
  'model/codec.c',
  'model/cues.c',
  'model/entry.c',
  'model/frames.c',
  'model/load.c',
  'model/lookup.c',
  'model/skeleton.c',
  'model/stored.c',
  'model/stretches.c',
  'model/timeline.c',
  'model/walk.c',
  'query/days.c',
  'query/find.c',
  'query/intervals.c',
  'query/live.c',
  'query/pace.c',
  'query/periods.c',
  'query/position.c',
  'query/seek.c',
  'query/snap.c',
  'query/spans.c',
  'query/summary.c',
  'query/video.c',
  'tkl/block.c',
  'tkl/file_open.c',
  'tkl/file_scan.c',
  'tkl/file_write.c',
)

timeline_needs = [zlib, on_windows ? [] : threads]
timeline = static_library('tickline', base_sources, disk_sources, timeline_sources,
                          include_directories: private, dependencies: timeline_needs,
                          install: not meson.is_subproject())
tickline_dep = declare_dependency(link_with: timeline, include_directories: public, dependencies: timeline_needs)
timeline_inside = declare_dependency(dependencies: tickline_dep, include_directories: private)
meson.override_dependency('tickline', tickline_dep)
