http_sources = files(
  'live/events.c',
  'live/hub.c',
  'net/handshakes.c',
  'net/listen.c',
  'net/log.c',
  'net/loop.c',
  'net/watchdog.c',
  'net/workers.c',
  'request/access.c',
  'request/batch.c',
  'request/body.c',
  'request/conditions.c',
  'request/filter.c',
  'request/gzip.c',
  'request/headers.c',
  'request/list.c',
  'request/metrics.c',
  'request/reply.c',
  'request/suspend.c',
  'request/target.c',
  'routes/annotations.c',
  'routes/assets.c',
  'routes/batches.c',
  'routes/changes.c',
  'routes/claims.c',
  'routes/corrections.c',
  'routes/extras.c',
  'routes/lists.c',
  'routes/live.c',
  'routes/matches.c',
  'routes/operations.c',
  'routes/records.c',
  'routes/seeks.c',
  'routes/table.c',
  'server/dispatch.c',
  'server/exchange.c',
  'server/send.c',
  'server/server.c',
)

http_needs = [store_dep, recorder_inside, dependency('libmicrohttpd')]
embed = executable('embed', 'embed.c', native: true)
subdir('page')
assets = custom_target(input: ['openapi.json', page_files], output: 'embedded.c', command: [embed, '@INPUT@'],
                       capture: true)

http = static_library('http', http_sources, assets, dependencies: http_needs)
http_dep = declare_dependency(link_with: http, dependencies: http_needs)
