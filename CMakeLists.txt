cmake_minimum_required(VERSION 3.20)

file(STRINGS include/pmukit/base.h version_line REGEX "define PMK_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(pmukit VERSION ${version} LANGUAGES C)

option(PMUKIT_COMPAT "Build libpfm.so.4, libpfm.so.3 and libpmc" ON)
option(PMUKIT_CLI "Build the pmukit command (needs Jansson)" ON)
option(PMUKIT_TESTS "Build the tests (needs cmocka and pytest)" OFF)
option(PMUKIT_WERROR "Treat warnings as errors" OFF)
set(PMUKIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(cmake/Flags.cmake)
include(cmake/Library.cmake)

add_subdirectory(src)

# Each of these folders is optional, so that a source package can leave any of them out.
function(pmukit_add_folders)
  foreach(folder ${ARGN})
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

if(PMUKIT_COMPAT)
  pmukit_add_folders(compat/pfm4 compat/pfm3 compat/pmc)
endif()
if(PMUKIT_CLI)
  pmukit_add_folders(cli)
endif()
pmukit_add_folders(examples)
if(PMUKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  pmukit_add_folders(bench)
endif()
