keelson_library(source
  SOURCES
    address.c
    allowed.c
    configmap.c
    credentials.c
    header_fields.c
    index.c
    index_search.c
    location.c
    memo.c
    registry.c
    registry_auth.c
    remote.c
    repository.c
    scope.c
  USES kube)
