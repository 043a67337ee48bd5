# Sets `linked_in`: the small libraries and the C++ runtime, where the system has them as archives
# that need nothing else. It goes after a program's own targets.
#
# Loading them as shared libraries takes a quarter of a small chart's time in a renderer, and a tenth
# of the idle daemon's memory. libcrypto stays shared: it is large, and often updated.
include(CheckCXXSourceCompiles)
include(CMakePushCheckState)
option(KEELSON_LINK_IN "Link the small libraries in, for a quicker start and less memory" ON)

set(linked_in)
if(KEELSON_LINK_IN AND NOT KEELSON_SANITIZE)
  set(archives -l:libre2.a -l:libyaml.a -l:libcrypt.a -l:libz.a -l:libutf8proc.a -l:libseccomp.a
               -static-libstdc++ -static-libgcc)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LIBRARIES ${archives})
  check_cxx_source_compiles("#include <re2/re2.h>\nint main() { return RE2(\"\").ok(); }"
                            KEELSON_HAS_ARCHIVES)
  cmake_pop_check_state()
  if(KEELSON_HAS_ARCHIVES)
    set(linked_in ${archives} -Wl,--gc-sections,--exclude-libs,ALL)
  endif()
endif()
