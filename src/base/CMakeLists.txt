find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

set(crd "${PROJECT_SOURCE_DIR}/deploy/crds/chartreleases.keelson.dev.yaml")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${crd}")
file(READ "${crd}" crd_bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" crd_bytes "${crd_bytes}")
file(CONFIGURE OUTPUT built_in.c CONTENT "const char release_crd_yaml[] = \"@crd_bytes@\";\n" @ONLY)

keelson_library(base
  SOURCES
    arena.c
    base64.c
    buffer.c
    clock.c
    digest.c
    error.c
    file.c
    flags.c
    gzip.c
    line_diff.c
    log.c
    memory.c
    multimap.c
    secret_texts.c
    semver.c
    sops.c
    text.c
    text_set.c
    variables.c
    "${CMAKE_CURRENT_BINARY_DIR}/built_in.c"
  USES ZLIB::ZLIB OpenSSL::Crypto PkgConfig::utf8proc)
