# pmukit_add_library(NAME SOVERSION N MAP FILE INCLUDES DIR... OBJECTS TARGET...
#                    [OUTPUT_NAME NAME])
#
# Makes and installs the shared library NAME and the static NAME_static from object libraries.
# Each library holds its own copy of the engine, so that it needs only libc.
function(pmukit_add_library name)
  cmake_parse_arguments(arg "" "SOVERSION;MAP;OUTPUT_NAME" "INCLUDES;OBJECTS" ${ARGN})
  if(NOT arg_OUTPUT_NAME)
    set(arg_OUTPUT_NAME ${name})
  endif()
  set(objects)
  foreach(target ${arg_OBJECTS})
    list(APPEND objects $<TARGET_OBJECTS:${target}>)
  endforeach()

  add_library(${name} SHARED ${objects})
  add_library(${name}_static STATIC ${objects})
  set_target_properties(${name} PROPERTIES SOVERSION ${arg_SOVERSION} LINK_DEPENDS ${arg_MAP})
  foreach(target ${name} ${name}_static)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${arg_OUTPUT_NAME} LINKER_LANGUAGE C)
    target_include_directories(${target} INTERFACE ${arg_INCLUDES})
  endforeach()
  if(NOT APPLE AND NOT WIN32)
    target_link_options(${name} PRIVATE LINKER:--version-script=${arg_MAP} LINKER:--gc-sections)
  endif()
  install(TARGETS ${name} ${name}_static)
endfunction()
