cmake_minimum_required(VERSION 3.22)
project(keelson VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Kubernetes operator that installs Helm charts and keeps custom resources safe")

option(KEELSON_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KEELSON_TESTS "Build the unit tests, which need cmocka" OFF)
option(KEELSON_FUZZ "Build the fuzz targets, which need clang and libFuzzer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE -O2)
set(CMAKE_CXX_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE KEELSON_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Werror -Wshadow)
add_link_options(-Wl,--as-needed)
include(deploy/hardening.cmake)
if(KEELSON_SANITIZE)
  add_compile_definitions(KEELSON_SANITIZE)
  add_compile_options(-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -U_FORTIFY_SOURCE)
  add_link_options(-fsanitize=address,undefined)
endif()
if(KEELSON_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

find_package(PkgConfig REQUIRED)

# keelson_library(FOLDER SOURCES file... USES target...)
# A target sees the headers of include/keelson/FOLDER and of the folders that it USES, and no
# others, so the compiler rejects a dependency that points the wrong way.
function(keelson_library folder)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  set(view "${PROJECT_BINARY_DIR}/include/${folder}")
  file(MAKE_DIRECTORY "${view}/keelson")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include/keelson/${folder}" "${view}/keelson/${folder}"
       SYMBOLIC)
  add_library(${folder} STATIC ${ARG_SOURCES})
  target_include_directories(${folder} PUBLIC "${view}")
  target_link_libraries(${folder} PUBLIC ${ARG_USES})
endfunction()

# keelson_program(NAME SOURCES file... USES target...), left at the top of the build directory.
function(keelson_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_USES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endfunction()

file(GLOB folders CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*/CMakeLists.txt")
foreach(listing IN LISTS folders)
  cmake_path(GET listing PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
keelson_switches_stacks(loop)
include(deploy/package.cmake)

if(KEELSON_TESTS)
  enable_testing()
  add_subdirectory(test/unit)
endif()
if(KEELSON_FUZZ)
  add_subdirectory(test/fuzz)
endif()
