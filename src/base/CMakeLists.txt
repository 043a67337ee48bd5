find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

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
    log.c
    memory.c
    multimap.c
    secret_texts.c
    semver.c
    sops.c
    text.c
    text_set.c
  USES ZLIB::ZLIB OpenSSL::Crypto PkgConfig::utf8proc)
