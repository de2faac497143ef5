# The programs that the tests of counting drive, on this machine and in the guest.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

add_executable(probe probe.c work.c)
target_link_libraries(probe PRIVATE pmukit_static)

add_executable(probe_on_driver probe.c work.c driver.c)
target_link_libraries(probe_on_driver PRIVATE pmukit_static)
target_link_options(probe_on_driver PRIVATE LINKER:--wrap=syscall)

add_executable(churn churn.c work.c)

# A sanitizer would add events of its own to the work.
add_executable(workload workload.c work.c)
target_compile_options(workload PRIVATE -fno-sanitize=all)
target_link_options(workload PRIVATE -fno-sanitize=all)

foreach(program probe probe_on_driver churn workload)
  target_link_options(${program} PRIVATE -pthread)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
