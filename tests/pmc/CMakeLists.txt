if(TARGET pmc)
  find_package(Threads REQUIRED)
  add_executable(pmc_driver driver.c)
  add_executable(pmc_driver_static driver.c)
  target_link_libraries(pmc_driver PRIVATE pmc Threads::Threads)
  target_link_libraries(pmc_driver_static PRIVATE pmc_static)
  set_target_properties(pmc_driver pmc_driver_static
                        PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()
