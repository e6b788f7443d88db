page_files = files(
  'annotations.js', 'axis.js', 'changing.js', 'chart.js', 'clock.js', 'closing.js', 'contents.js', 'corrections.js',
  'cursor.js', 'dom.js', 'draft.js', 'editor.js', 'files.js', 'filter.js', 'format.js', 'health.js', 'home.js',
  'icon.svg', 'index.html', 'ledger.js', 'list.js', 'main.js', 'match.js', 'naming.js', 'notices.js', 'overlay.css',
  'overlay.html', 'overlay.js', 'parts.js', 'player.js', 'reading.js', 'readout.js', 'scrubber.js', 'seekbox.js',
  'servers.js', 'session.js', 'sleep.js', 'spellings.js', 'storing.js', 'style.css', 'tables.js', 'tickline.js',
  'timer.js', 'tracks.js', 'trail.js', 'turns.js', 'upload.js', 'viewer.js', 'welcome.js',
)
