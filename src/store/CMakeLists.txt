keelson_library(store
  SOURCES chunked_secret.c copies.c edits.c record.c record_heads.c rotation.c snapshot.c
  USES cluster)
