store_sources = files(
  'cache.c', 'changes.c', 'claims.c', 'database.c', 'lists.c', 'load.c', 'match.c', 'queue.c', 'sqlite.c', 'store.c',
  'write.c',
)

cc.has_header('uthash.h', required: true)
store_needs = [text_dep, threads, dependency('sqlite3', version: '>=3.35')]
store = static_library('store', store_sources, dependencies: store_needs)
store_dep = declare_dependency(link_with: store, dependencies: store_needs)
