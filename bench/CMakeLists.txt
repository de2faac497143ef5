# Each NAME.c becomes bench/NAME, the target bench_NAME. They time things, so no test runs them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(FILTER sources EXCLUDE REGEX "/(group_read|regions|stat_true)\\.c$")
endif()
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT TARGET pfm)
  list(FILTER sources EXCLUDE REGEX "/pfm4\\.c$")
endif()
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE pmukit_static)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()

# It loads the libraries that it compares, so it takes only the headers.
if(TARGET bench_pfm4)
  target_include_directories(bench_pfm4 PRIVATE $<TARGET_PROPERTY:pfm,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(bench_pfm4 PRIVATE ${CMAKE_DL_LIBS} -pthread)
endif()

# It loads PAPI, if that is installed.
if(TARGET bench_regions)
  target_link_libraries(bench_regions PRIVATE ${CMAKE_DL_LIBS} -pthread)
endif()
