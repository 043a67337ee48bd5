keelson_library(cluster SOURCES cluster.c crd_index.c USES kube crd)
