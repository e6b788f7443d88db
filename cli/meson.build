cli_sources = files(
  'annotate.c', 'archive.c', 'archive_day.c', 'archive_report.c', 'backup.c', 'chapters.c', 'check.c',
  'clock_audit.c', 'clock_replay.c', 'command.c', 'commands.c', 'copy.c', 'days.c', 'import.c', 'info.c', 'list.c',
  'pauses.c', 'periods.c', 'progress.c', 'push.c', 'remote.c', 'seek.c', 'serve.c', 'shelf.c', 'source.c', 'stream.c',
  'unarchive.c', 'viewer.c', 'watch.c',
)

cli_needs = [http_dep, recorder_inside]
cli_dep = declare_dependency(link_with: static_library('cli', cli_sources, dependencies: cli_needs),
                             dependencies: cli_needs)
