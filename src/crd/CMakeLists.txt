pkg_check_modules(crd_re2 REQUIRED IMPORTED_TARGET re2)

keelson_library(crd
  SOURCES
    bundle.c
    change.c
    checks.c
    compose.c
    definition.c
    findings.c
    marks.c
    migration.c
    ownership.c
    patterns.cc
    plan.c
    schema_check.c
    schema_diff.c
    schema_rules.c
    window.c
  USES json)
target_link_libraries(crd PRIVATE PkgConfig::crd_re2 m)
