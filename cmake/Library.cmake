include(CheckLinkerFlag)

# Windows has no hidden symbols, so there the version script must name each public function.
function(pmukit_write_full_map path)
  file(GLOB headers ${PROJECT_SOURCE_DIR}/include/pmukit/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(names "")
  foreach(header ${headers})
    file(READ ${header} text)
    string(REGEX MATCHALL "\nPMK_API [^(]+" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".*[ *\n]" "")
    list(APPEND names ${declarations})
  endforeach()
  file(CONFIGURE OUTPUT ${path} CONTENT "{ global: @names@; local: *; };\n")
endfunction()

# Makes a shared library export what the version script `map` says, and nothing else.
function(pmukit_limit_exports target map)
  if(APPLE)
    file(STRINGS ${map} line REGEX "global:")
    string(REGEX MATCH "[a-z]+_\\*" pattern "${line}")
    check_linker_flag(C LINKER:-exported_symbol,_main PMUKIT_LINKER_LIMITS_EXPORTS)
    if(PMUKIT_LINKER_LIMITS_EXPORTS)
      target_link_options(${target} PRIVATE LINKER:-exported_symbol,_${pattern})
    endif()
  elseif(WIN32)
    if(target STREQUAL pmukit)
      set(map ${CMAKE_CURRENT_BINARY_DIR}/libpmukit.map)
      pmukit_write_full_map(${map})
    endif()
    target_link_options(${target} PRIVATE LINKER:--version-script=${map},--export-all-symbols)
  else()
    target_link_options(${target} PRIVATE LINKER:--version-script=${map} LINKER:--gc-sections)
  endif()
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${map})
endfunction()

# See Archive.cmake. A toolchain that has its own command for archives keeps what that makes.
function(pmukit_name_members_apart target objects)
  if(CMAKE_C_CREATE_STATIC_LIBRARY)
    return()
  endif()
  set(list ${CMAKE_CURRENT_BINARY_DIR}/${target}-$<CONFIG>.objects)
  file(GENERATE OUTPUT ${list} CONTENT "${objects}")
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
                     COMMAND ${CMAKE_COMMAND} -D AR=${CMAKE_AR} -D RANLIB=${CMAKE_RANLIB}
                             -D ARCHIVE=$<TARGET_FILE:${target}> -D OBJECTS=${list}
                             -P ${PROJECT_SOURCE_DIR}/cmake/Archive.cmake)
endfunction()

# pmukit_add_library(NAME SOVERSION N MAP FILE INCLUDES DIR... OBJECTS TARGET...
#                    DESCRIPTION TEXT [VERSION N.N.N] [INCLUDE_SUBDIR /NAME])
#
# Makes and installs the shared library NAME and the static NAME_static from object libraries.
# Each library holds its own copy of the engine, so that it needs only libc. VERSION is that of the
# interface, for pkg-config.
function(pmukit_add_library name)
  cmake_parse_arguments(arg "" "SOVERSION;MAP;DESCRIPTION;VERSION;INCLUDE_SUBDIR"
                        "INCLUDES;OBJECTS" ${ARGN})
  list(TRANSFORM arg_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  list(TRANSFORM arg_INCLUDES REPLACE ".+" "$<BUILD_INTERFACE:\\0>" OUTPUT_VARIABLE includes)

  add_library(${name} SHARED ${objects})
  add_library(${name}_static STATIC ${objects})
  set_target_properties(${name} PROPERTIES SOVERSION ${arg_SOVERSION})
  foreach(target ${name} ${name}_static)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
    target_include_directories(${target} INTERFACE ${includes})
  endforeach()
  pmukit_limit_exports(${name} ${arg_MAP})
  pmukit_name_members_apart(${name}_static "${objects}")

  install(TARGETS ${name} ${name}_static EXPORT ${name}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}${arg_INCLUDE_SUBDIR})
  # One file for each library, so that a distribution can package them apart.
  install(EXPORT ${name} NAMESPACE pmukit:: FILE ${name}-targets.cmake
          DESTINATION ${PMUKIT_CMAKE_DIR})
  pmukit_install_pkg_config(${name} "${arg_DESCRIPTION}" "${arg_VERSION}" "${arg_INCLUDE_SUBDIR}")
endfunction()
