# The manual pages, written into the build folder's man/. See README.md here.
find_program(SCDOC scdoc)
find_package(Python3 3.9 COMPONENTS Interpreter QUIET)
if(NOT SCDOC OR NOT Python3_FOUND)
  pmukit_left_out("The manual pages are left out: they need scdoc and Python 3.9")
  return()
endif()

file(GLOB_RECURSE inputs CONFIGURE_DEPENDS *.md *.txt *.py ${PROJECT_SOURCE_DIR}/docs/*.md
     ${PROJECT_SOURCE_DIR}/include/*.h ${PROJECT_SOURCE_DIR}/compat/*/pfmlib*.h)
set(arguments --scdoc ${SCDOC} --version ${PROJECT_VERSION})
if(PMUKIT_COMPAT)
  list(APPEND arguments --compat)
endif()

# The command's pages come from running it, and the PMUs' from loading the library into Python.
if(TARGET pmukit_cli AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND arguments --command $<TARGET_FILE:pmukit_cli>)
  list(APPEND inputs pmukit_cli)
endif()
if(TARGET pmukit_python AND PMUKIT_COMPAT AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND arguments --pmus)
  list(APPEND inputs pmukit_python)
endif()

add_custom_command(
  OUTPUT pages.stamp DEPENDS ${inputs} COMMENT "Writing the manual pages" VERBATIM
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${Python3_EXECUTABLE} -B
          -m generator ${arguments} ${CMAKE_CURRENT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -E touch ${CMAKE_CURRENT_BINARY_DIR}/pages.stamp
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(man ALL DEPENDS pages.stamp)
if(pmukit_python IN_LIST inputs)
  add_custom_target(pmus-table VERBATIM WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${Python3_EXECUTABLE} -B
            -m generator.table ${PROJECT_SOURCE_DIR}/docs/pmus.md
    DEPENDS pmukit_python)
endif()

foreach(section 1 3 5 7)
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man${section} TYPE MAN COMPONENT man OPTIONAL)
endforeach()
