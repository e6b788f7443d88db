store_sources = files(
  'backlog.c', 'cache.c', 'changes.c', 'chunks.c', 'claims.c', 'commit.c', 'copy.c', 'database.c', 'days.c',
  'journal.c', 'lists.c', 'load.c', 'match.c', 'pool.c', 'prepared.c', 'queue.c', 'repair.c', 'row.c', 'salvage.c', 'tables.c', 'sqlite.c', 'sqlite_schema.c',
  'store.c', 'view.c', 'write.c',
)

libpq = dependency('libpq', version: '>=14', required: get_option('postgres'))
store_sources += libpq.found() ? files('postgres.c', 'postgres_connect.c', 'postgres_schema.c') : files('no_postgres.c')

cc.has_header('uthash.h', required: true)
store_needs = [text_dep, threads, dependency('sqlite3', version: '>=3.35'), libpq]
store = static_library('store', store_sources, dependencies: store_needs)
store_dep = declare_dependency(link_with: store, dependencies: store_needs)
