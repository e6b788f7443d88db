page_files = files(
  'axis.js', 'chart.js', 'clock.js', 'contents.js', 'corrections.js', 'cursor.js', 'dom.js', 'filter.js', 'format.js',
  'health.js', 'home.js', 'icon.svg', 'index.html', 'ledger.js', 'list.js', 'main.js', 'match.js', 'overlay.css',
  'overlay.html', 'overlay.js', 'parts.js', 'player.js', 'reading.js', 'readout.js', 'scrubber.js', 'seekbox.js',
  'session.js', 'sleep.js', 'style.css', 'tables.js', 'tickline.js', 'timer.js', 'tracks.js', 'upload.js', 'viewer.js',
  'welcome.js',
)
