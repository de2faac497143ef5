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
  set_target_properties(${name} PROPERTIES SOVERSION ${arg_SOVERSION} LINK_DEPENDS ${arg_MAP})
  foreach(target ${name} ${name}_static)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
    target_include_directories(${target} INTERFACE ${includes})
  endforeach()
  if(NOT APPLE AND NOT WIN32)
    target_link_options(${name} PRIVATE LINKER:--version-script=${arg_MAP} LINKER:--gc-sections)
  elseif(WIN32 AND NOT name STREQUAL pmukit)
    # The older interfaces' headers mark no exports, so the version script picks them.
    target_link_options(${name} PRIVATE LINKER:--version-script=${arg_MAP},--export-all-symbols)
  endif()

  install(TARGETS ${name} ${name}_static EXPORT ${name}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}${arg_INCLUDE_SUBDIR})
  # One file for each library, so that a distribution can package them apart.
  install(EXPORT ${name} NAMESPACE pmukit:: FILE ${name}-targets.cmake
          DESTINATION ${PMUKIT_CMAKE_DIR})
  pmukit_install_pkg_config(${name} "${arg_DESCRIPTION}" "${arg_VERSION}" "${arg_INCLUDE_SUBDIR}")
endfunction()
