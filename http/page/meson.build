page_files = files(
  'axis.js', 'chart.js', 'clock.js', 'dom.js', 'format.js', 'health.js', 'home.js', 'icon.svg', 'index.html',
  'ledger.js', 'main.js', 'match.js', 'overlay.css', 'overlay.html', 'overlay.js', 'parts.js', 'position.js',
  'scrubber.js', 'sleep.js', 'style.css', 'tables.js', 'tickline.js', 'timer.js', 'tracks.js', 'upload.js', 'viewer.js',
)
