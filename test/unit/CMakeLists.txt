# Each FOLDER/test_NAME.c is one cmocka program, linked against the target FOLDER.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */test_*.c)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET source STEM name)
  add_executable(${folder}_${name} ${source})
  target_include_directories(${folder}_${name} PRIVATE . "${PROJECT_SOURCE_DIR}/src/${folder}")
  target_link_libraries(${folder}_${name} PRIVATE ${folder} PkgConfig::cmocka)
  add_test(NAME ${folder}/${name} COMMAND ${folder}_${name})
endforeach()
