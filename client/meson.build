client_sources = files('batches.c', 'client.c', 'curl.c', 'uploader.c')
