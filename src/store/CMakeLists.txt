keelson_library(store
  SOURCES chunked_secret.c record.c record_heads.c snapshot.c
  USES cluster)
