cli_sources = files(
  'backup.c', 'check.c', 'command.c', 'import.c', 'info.c', 'main.c', 'progress.c', 'push.c', 'remote.c', 'seek.c',
  'serve.c', 'source.c', 'stream.c',
)
