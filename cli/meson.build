cli_sources = files(
  'annotate.c', 'archive.c', 'backup.c', 'chapters.c', 'check.c', 'clock_audit.c', 'clock_replay.c', 'command.c',
  'copy.c', 'days.c', 'import.c', 'info.c', 'list.c', 'main.c', 'pauses.c', 'periods.c', 'progress.c', 'push.c', 'remote.c',
  'seek.c', 'serve.c', 'shelf.c', 'source.c', 'stream.c', 'unarchive.c', 'viewer.c', 'watch.c',
)
