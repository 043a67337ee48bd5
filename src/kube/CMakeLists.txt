keelson_library(kube
  SOURCES client.c config.c credentials.c discovery.c event.c list.c request.c watch.c
  USES loop json)
