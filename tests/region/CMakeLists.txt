# The programs that the tests of regions drive.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

add_executable(marked marked.c ../count/work.c)
target_include_directories(marked PRIVATE ../count)
target_link_libraries(marked PRIVATE pmukit_static)
target_link_options(marked PRIVATE -pthread)
set_target_properties(marked PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
