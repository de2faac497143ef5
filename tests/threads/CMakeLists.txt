# One program for each library, linked statically so that a set-uid copy runs from anywhere.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT PMUKIT_COMPAT)
  return()
endif()

add_custom_target(races)
set(names native pfm4 pfm3 pmc)
set(libraries pmukit pfm pfm3 pmc)
foreach(name library IN ZIP_LISTS names libraries)
  add_executable(race_${name} ${name}.c race.c)
  target_link_libraries(race_${name} PRIVATE ${library}_static -pthread)
  set_target_properties(race_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(races race_${name})
endforeach()
