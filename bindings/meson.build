if with_python
  subdir('python/tickline')
endif
if get_option('node_api') != ''
  subdir('node')
endif
