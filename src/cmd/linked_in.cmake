# Sets `linked_in`: the small libraries and the C++ runtime, where the system has them as archives
# that need nothing else. It goes after a program's own targets. Loading them as shared libraries
# takes a quarter of a small chart's time in a renderer, and a tenth of the idle daemon's memory.
#
# `linked_in_renderer` adds libcrypto, whose loading takes another fifth. A renderer uses it only
# while confined. The program that speaks TLS keeps the system's, and so gets its updates.
include(CheckCXXSourceCompiles)
include(CMakePushCheckState)
option(KEELSON_LINK_IN "Link libraries in, for a quicker start and less memory" ON)

function(check_archives result header expression)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LIBRARIES ${ARGN})
  check_cxx_source_compiles("#include <${header}>\nint main() { return ${expression}; }" ${result})
  cmake_pop_check_state()
endfunction()

set(linked_in)
set(linked_in_renderer)
if(KEELSON_LINK_IN AND NOT KEELSON_SANITIZE)
  set(archives -l:libre2.a -l:libyaml.a -l:libcrypt.a -l:libz.a -l:libutf8proc.a -l:libseccomp.a
               -static-libstdc++ -static-libgcc)
  check_archives(KEELSON_HAS_ARCHIVES re2/re2.h "RE2(\"\").ok()" ${archives})
  check_archives(KEELSON_HAS_CRYPTO_ARCHIVE openssl/crypto.h "OPENSSL_init_crypto(0, 0)"
                 -l:libcrypto.a)
  if(KEELSON_HAS_ARCHIVES)
    set(linked_in ${archives} -Wl,--gc-sections,--exclude-libs,ALL)
    set(linked_in_renderer ${linked_in})
    if(KEELSON_HAS_CRYPTO_ARCHIVE)
      list(APPEND linked_in_renderer -l:libcrypto.a)
    endif()
  endif()
endif()
