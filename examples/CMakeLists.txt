# The examples are built, but not installed. Those that count need Linux.
set(names encode plan frames)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(APPEND names count_region sample)
endif()

foreach(name ${names})
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE pmukit_static)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

if(TARGET pfm)
  foreach(name showevtinfo check_events)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE pfm)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  endforeach()
endif()

if(TARGET pfm AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_subdirectory(perf_examples)
endif()

if(TARGET pfm3)
  add_executable(libpfm3_dispatch libpfm3_dispatch.c)
  target_link_libraries(libpfm3_dispatch PRIVATE pfm3_static)
  set_target_properties(libpfm3_dispatch PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                    ${PROJECT_BINARY_DIR}/examples)
endif()
