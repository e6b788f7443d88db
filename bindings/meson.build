subdir('python/tickline')
