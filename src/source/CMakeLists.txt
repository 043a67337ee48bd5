keelson_library(source SOURCES configmap.c scope.c USES kube)
