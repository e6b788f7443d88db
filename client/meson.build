client_sources = files('client.c', 'curl.c', 'uploader.c')
