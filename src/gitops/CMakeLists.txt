keelson_library(gitops
  SOURCES artifact.c blame.c build.c checkout.c files.c flux_build.c following.c kustomize.c
          references.c stage.c staged_names.c tree.c
  USES renderer)
