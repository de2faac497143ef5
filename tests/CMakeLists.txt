find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(FATAL_ERROR "The tests need cmocka (Debian: libcmocka-dev)")
endif()

# Each unit/test_NAME.c is a cmocka program, linked with the C files in unit/NAME/ if there are any.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(program ${source} NAME_WE)
  string(REGEX REPLACE "^test_" "" name ${program})
  file(GLOB helpers CONFIGURE_DEPENDS unit/${name}/*.c)
  add_executable(${program} ${source} ${helpers})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src ${CMOCKA_INCLUDE_DIR})
  target_compile_definitions(${program} PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${program} PRIVATE pmukit_static ${CMOCKA_LIBRARY})
  add_test(NAME unit/${name} COMMAND ${program})
endforeach()

# Each other folder with test_*.py files is one pytest run. Exit status 77 means all were skipped.
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
list(TRANSFORM python_tests REPLACE "/.*" "")
list(REMOVE_DUPLICATES python_tests)
set(environment PMUKIT_BUILD=${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=1)
if(PMUKIT_SANITIZE MATCHES address)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND environment ASAN_RUNTIME=${runtime})
endif()
foreach(folder ${python_tests})
  add_test(NAME ${folder} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${folder})
  set_tests_properties(${folder} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

# CTest starts the costliest first, so that no long run is left to finish alone.
set_tests_properties(rig PROPERTIES COST 200)
set_tests_properties(conformance faults formulas guest install python vendor PROPERTIES COST 100)
