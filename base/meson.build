base_sources = files(
  'array.c',
  'clock_text.c',
  'date_text.c',
  'digits.c',
  'error.c',
  'id.c',
  'index.c',
  'number_text.c',
  'spread.c',
  'utf8.c',
)
