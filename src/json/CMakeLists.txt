pkg_check_modules(cjson REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(json_yaml REQUIRED IMPORTED_TARGET yaml-0.1)

keelson_library(json
  SOURCES build.c compare.c diff.c patch.c read.c regions.c selector.c target_selector.c text.c yaml.c yaml_write.c
  USES base)
target_link_libraries(json PRIVATE PkgConfig::cjson PkgConfig::json_yaml m)
