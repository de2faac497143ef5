if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

add_executable(profile_records records.c)
target_link_libraries(profile_records PRIVATE pmukit_static)
set_target_properties(profile_records PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
