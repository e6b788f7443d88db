http_sources = files(
  'access.c', 'assets.c', 'batch.c', 'body.c', 'changes.c', 'claims.c', 'conditions.c', 'dispatch.c', 'handshakes.c', 'workers.c', 'events.c', 'exchange.c', 'extras.c',
  'filter.c', 'gzip.c', 'headers.c', 'listen.c', 'lists.c', 'live.c', 'log.c', 'loop.c', 'matches.c', 'metrics.c', 'records.c',
  'reply.c', 'routes.c', 'seeks.c', 'server.c', 'target.c', 'watchdog.c',
)

http_needs = [store_dep, dependency('libmicrohttpd')]
embed = executable('embed', 'embed.c', native: true)
subdir('page')
assets = custom_target(input: ['openapi.json', page_files], output: 'embedded.c', command: [embed, '@INPUT@'],
                       capture: true)

http = static_library('http', http_sources, assets, dependencies: http_needs)
http_dep = declare_dependency(link_with: http, dependencies: http_needs)
