keelson_library(release
  SOURCES
    allowance.c
    apply.c
    drift.c
    hook_records.c
    hooks.c
    manifest.c
    patches.c
    readiness.c
    readiness_rules.c
    record.c
    release.c
    removal.c
    renderer.c
    vault.c
  USES kube)
