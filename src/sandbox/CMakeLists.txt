pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET GLOBAL libseccomp)

keelson_library(sandbox
  SOURCES
    allowance.c
    call.c
    enter.c
  USES base PkgConfig::seccomp)
