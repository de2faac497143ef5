# What lets other projects find the installed libraries: a CMake package and pkg-config files.

# A library folder under the prefix is made relative, so that the CMake package can be moved.
if(IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
  file(RELATIVE_PATH relative "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_LIBDIR}")
  if(relative AND NOT relative MATCHES "^\\.\\." AND NOT CMAKE_INSTALL_PREFIX STREQUAL /)
    set(CMAKE_INSTALL_LIBDIR "${relative}")
  endif()
endif()

# On macOS, a library tells the programs that link it where it will be.
set(CMAKE_INSTALL_NAME_DIR ${CMAKE_INSTALL_FULL_LIBDIR})

include(CMakePackageConfigHelpers)
set(PMUKIT_CMAKE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/pmukit)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/cmake/pmukit-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/pmukit-config.cmake
              ${PROJECT_BINARY_DIR}/cmake/pmukit-config-version.cmake
        DESTINATION ${PMUKIT_CMAKE_DIR})

# Sets `result` to an installation folder as a pkg-config file spells it.
function(pmukit_pkg_config_path result folder)
  if(NOT IS_ABSOLUTE "${folder}")
    set(folder "\${prefix}/${folder}")
  endif()
  string(REPLACE " " "\\ " folder "${folder}")
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

function(pmukit_install_pkg_config name description version include_subdir)
  set(module lib${name})
  if(name STREQUAL PROJECT_NAME)
    set(module ${name})
  endif()
  if(NOT version)
    set(version ${PROJECT_VERSION})
  endif()
  pmukit_pkg_config_path(libdir "${CMAKE_INSTALL_LIBDIR}")
  pmukit_pkg_config_path(includedir "${CMAKE_INSTALL_INCLUDEDIR}")
  if(NOT WIN32)
    set(private -pthread)
  endif()

  # The prefix is filled in last, since `cmake --install --prefix` can still change it.
  set(prefix @prefix@)
  set(file ${PROJECT_BINARY_DIR}/pkgconfig/${module}.pc)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${file}.in @ONLY)
  install(CODE "get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}/\" ABSOLUTE)
                string(REPLACE [[ ]] [[\\ ]] prefix \"\${prefix}\")
                configure_file([[${file}.in]] [[${file}]] @ONLY)")
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
