# Sets `renderer_libraries`, what a program that renders links against.
#
# A renderer starts once for each chart, and loading shared libraries is a quarter of the time that
# a small chart takes. So the small ones and the C++ runtime are linked in, where the system has them
# as archives that need nothing else. libcrypto stays shared: it is large, and often updated.
include(CheckCXXSourceCompiles)
include(CMakePushCheckState)
option(KEELSON_LINK_IN "Link the renderer's small libraries in, for a quicker start" ON)

set(renderer_libraries chart sandbox template value base)
if(KEELSON_LINK_IN AND NOT KEELSON_SANITIZE)
  set(archives -l:libre2.a -l:libyaml.a -l:libcrypt.a -l:libz.a -l:libutf8proc.a -l:libseccomp.a
               -static-libstdc++ -static-libgcc)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LIBRARIES ${archives})
  check_cxx_source_compiles("#include <re2/re2.h>\nint main() { return RE2(\"\").ok(); }"
                            KEELSON_HAS_ARCHIVES)
  cmake_pop_check_state()
  if(KEELSON_HAS_ARCHIVES)
    list(APPEND renderer_libraries ${archives} -Wl,--gc-sections)
  endif()
endif()
