client_sources = files('batches.c', 'client.c', 'uploader.c')
client_sources += on_windows ? files('transport_windows.c') : files('curl.c', 'transport.c')
