# The examples count, which needs Linux. They are built, but not installed.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

foreach(name count_region sample)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE pmukit_static)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

if(TARGET pfm)
  add_subdirectory(perf_examples)
endif()
