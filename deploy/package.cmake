# What `cmake --install` and `cpack` deliver. The component `programs` is what the image holds.
include(GNUInstallDirs)

# Each program looks for the others in its own folder.
install(TARGETS keelson keelson-cluster keelson-render COMPONENT programs)
install(FILES "${PROJECT_BINARY_DIR}/kubectl-keelson" TYPE BIN)
install(DIRECTORY charts/keelson/ DESTINATION "${CMAKE_INSTALL_DATADIR}/keelson/chart")
install(DIRECTORY deploy/crds DESTINATION "${CMAKE_INSTALL_DATADIR}/keelson")
install(FILES deploy/keelson.yaml deploy/namespace.yaml
        DESTINATION "${CMAKE_INSTALL_DATADIR}/keelson")
install(PROGRAMS deploy/plan-pull-request DESTINATION "${CMAKE_INSTALL_DATADIR}/keelson")
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)

# hack/notices learns from the linker's maps which libraries are linked in, and takes their notices
# from Debian's packages.
foreach(program keelson keelson-cluster keelson-render)
  target_link_options(${program} PRIVATE "LINKER:-Map=${PROJECT_BINARY_DIR}/${program}.map")
endforeach()
if(EXISTS /etc/debian_version)
  install(CODE "
    execute_process(
      COMMAND \"${PROJECT_SOURCE_DIR}/hack/notices\" \"${PROJECT_BINARY_DIR}\"
              \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DOCDIR}/notices\"
      COMMAND_ERROR_IS_FATAL ANY)")
endif()

# The scripts that package a build read this to learn what it is for.
string(REPLACE x86_64 amd64 architecture "${CMAKE_SYSTEM_PROCESSOR}")
string(REPLACE aarch64 arm64 architecture "${architecture}")
file(CONFIGURE OUTPUT target.env CONTENT [[
version=@PROJECT_VERSION@
architecture=@architecture@
triplet=@CMAKE_LIBRARY_ARCHITECTURE@
sysroot='@CMAKE_SYSROOT@'
]])

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The Keelson authors")
set(CPACK_PACKAGE_FILE_NAME "keelson-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The keelson command, which is also a kubectl plugin, and the operator's Helm chart.")
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
