add_library(perf_examples_common STATIC common.c)
target_link_libraries(perf_examples_common PUBLIC pfm)
set_target_properties(perf_examples_common PROPERTIES ARCHIVE_OUTPUT_DIRECTORY
                                                      ${CMAKE_CURRENT_BINARY_DIR})

foreach(name self task syst self_smpl notify_self)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE perf_examples_common)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
