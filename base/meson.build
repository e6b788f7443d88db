base_sources = files('array.c', 'error.c', 'id.c', 'index.c', 'spread.c', 'time_text.c', 'utf8.c')
