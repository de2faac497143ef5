# Each NAME.c becomes bench/NAME, the target bench_NAME. They time things, so no test runs them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(FILTER sources EXCLUDE REGEX "/(group_read|stat_true)\\.c$")
endif()
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE pmukit_static)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
