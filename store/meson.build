store_sources = files(
  'copy.c',
  'drivers.c',
  'open.c',
  'store.c',
  'attached/claims.c',
  'attached/extras.c',
  'attached/judged.c',
  'attached/merge.c',
  'attached/sets.c',
  'attached/versions.c',
  'attached/whole.c',
  'matches/attachments.c',
  'matches/brief.c',
  'matches/cache.c',
  'matches/change.c',
  'matches/checksums.c',
  'matches/chunks.c',
  'matches/commit.c',
  'matches/load.c',
  'matches/match.c',
  'matches/jobs.c',
  'matches/row.c',
  'matches/tables.c',
  'queries/days.c',
  'queries/eras.c',
  'queries/feed.c',
  'queries/lists.c',
  'queries/local_days.c',
  'queries/selection.c',
  'queries/view.c',
  'servers/posting.c',
  'servers/server.c',
  'sql/database.c',
  'sql/pool.c',
  'sql/prepared.c',
  'sqlite/backlog.c',
  'sqlite/journal.c',
  'sqlite/journal_batch.c',
  'sqlite/journal_calls.c',
  'sqlite/repair.c',
  'sqlite/replay.c',
  'sqlite/salvage.c',
  'sqlite/schema.c',
  'sqlite/sqlite.c',
)

libpq = dependency('libpq', version: '>=14', required: get_option('postgres'))
postgres_sources = files('postgres/connect.c', 'postgres/postgres.c', 'postgres/schema.c')
store_sources += libpq.found() ? postgres_sources : files('postgres/absent.c')

cc.has_header('uthash.h', required: true)
store_needs = [formats_dep, threads, dependency('sqlite3', version: '>=3.35'), dependency('libdeflate'), libpq]
store = static_library('store', store_sources, dependencies: store_needs)
store_dep = declare_dependency(link_with: store, dependencies: store_needs)
