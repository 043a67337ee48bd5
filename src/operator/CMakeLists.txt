# operator_part(FOLDER USES target...) makes the target operator_FOLDER of the sources below FOLDER.
# As with the folders of src/, it sees only the headers of the parts that it USES.
function(operator_part folder)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  set(view "${PROJECT_BINARY_DIR}/include/operator_${folder}")
  file(MAKE_DIRECTORY "${view}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" "${view}/${folder}" SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.c")
  add_library(operator_${folder} STATIC ${sources})
  target_include_directories(operator_${folder} PUBLIC "${view}")
  target_link_libraries(operator_${folder} PUBLIC ${ARG_USES})
endfunction()

# The headers of include/keelson/operator, which the commands use.
set(view "${PROJECT_BINARY_DIR}/include/operator")
file(MAKE_DIRECTORY "${view}/keelson")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include/keelson/operator" "${view}/keelson/operator" SYMBOLIC)
add_library(operator_headers INTERFACE)
target_include_directories(operator_headers INTERFACE "${view}")

operator_part(api USES execute)
operator_part(decide USES operator_api)
operator_part(state USES operator_api cluster source)
operator_part(pass USES operator_state)
operator_part(revision USES operator_pass operator_decide)
operator_part(crds USES operator_revision)
operator_part(deploy USES operator_crds)
operator_part(reconcile USES operator_deploy)
operator_part(notices USES operator_state)
operator_part(daemon USES operator_notices operator_reconcile operator_headers)
operator_part(tools USES gitops operator_reconcile operator_headers)

add_library(operator INTERFACE)
target_link_libraries(operator INTERFACE operator_daemon operator_tools)
