# The timeline library needs only files. Clocks and threads go into the recorder's, and into the service.
disk_sources = on_windows ? files('disk_windows.c') : files('children.c', 'disk.c')
thread_sources = on_windows ? files('clocks_windows.c', 'threads_windows.c') : files('clocks.c', 'threads.c')
