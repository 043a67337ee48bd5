keelson_library(changes
  SOURCES applying.c change_set.c deleting.c finalizers.c hooks.c judging.c keeping.c making.c namespaces.c object_facts.c
          observed.c owner_graph.c ownership.c rejection.c retiring.c verdict.c
  USES object crd)
