pkg_check_modules(crypt REQUIRED IMPORTED_TARGET GLOBAL libxcrypt)

keelson_library(template
  SOURCES
    call.c
    engine.c
    evaluate.c
    execute.c
    lexer.c
    literal.c
    parser.c
    parser_pipeline.c
    funcs/builtins.c
    funcs/cases.c
    funcs/certificates.c
    funcs/codecs.c
    funcs/comparisons.c
    funcs/convert.c
    funcs/dates.c
    funcs/decimals.c
    funcs/dictionaries.c
    funcs/documents.c
    funcs/durations.c
    funcs/escapes.c
    funcs/functions.c
    funcs/inclusion.c
    funcs/keys.c
    funcs/lists.c
    funcs/math.c
    funcs/merge.c
    funcs/paths.c
    funcs/random.c
    funcs/reflection.c
    funcs/regexes.c
    funcs/secrets.c
    funcs/shortening.c
    funcs/strings.c
    funcs/url.c
    funcs/versions.c
    time/duration.c
    time/layout.c
    time/instant.c
    time/time_methods.c
    time/time_parse.c
    toml/toml_read.c
    toml/toml_scalar.c
    toml/toml_write.c
  USES value PkgConfig::crypt)
target_include_directories(template PRIVATE .)

if(KEELSON_TESTS)
  keelson_program(template-probe SOURCES "${PROJECT_SOURCE_DIR}/test/functions/probe.c" USES template)
endif()
