# Programs whose calls of libc fail on request. The names of these calls are glibc's.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h PMUKIT_HAS_GLIBC)
if(NOT PMUKIT_HAS_GLIBC OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8 OR NOT PMUKIT_CLI OR NOT PMUKIT_COMPAT)
  return()
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS calls.c)
file(READ calls.c text)
string(REGEX MATCHALL "\n(FAILS|WRAP)[(][^,]*, [a-z0-9_]+" calls "${text}")
list(TRANSFORM calls REPLACE ".*, " LINKER:--wrap=)
add_library(faults OBJECT calls.c server.c)
target_link_options(faults INTERFACE ${calls} LINKER:--wrap=main)

function(add_faulty name source)
  add_executable(faulty_${name} ${source})
  target_link_libraries(faulty_${name} PRIVATE faults ${ARGN})
  set_target_properties(faulty_${name} PROPERTIES LINKER_LANGUAGE C
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_faulty(native native.c pmukit_static)
add_faulty(pfm4 pfm4.c pfm_static)
add_faulty(pfm3 pfm3.c pfm3_static)
add_faulty(pmc pmc.c pmc_static)
add_faulty(pmukit $<TARGET_OBJECTS:pmukit_cli> pmukit_static ${JANSSON_LIBRARY} m
           $<TARGET_NAME_IF_EXISTS:pmukit_elfutils>)
