pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET GLOBAL libseccomp)

keelson_library(sandbox
  SOURCES
    call.c
    enter.c
    heap.c
  USES base PkgConfig::seccomp)
