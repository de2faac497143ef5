# Each programs/NAME.c becomes the target rig_NAME, and the program NAME on the guest's PATH. It is
# linked with libpfm.so.4 if NAME starts with pfm_, with libpmc for pmc_, and else with libpmukit.
# A name that starts with preload_ becomes a library for LD_PRELOAD.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64
   OR PMUKIT_SANITIZE)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS programs/*.c)
add_custom_target(rig DEPENDS pmukit_cli)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  set(library pmukit)
  if(name MATCHES "^(pfm|pmc)_")
    set(library ${CMAKE_MATCH_1})
  endif()
  if(TARGET ${library})
    if(name MATCHES "^preload_")
      add_library(rig_${name} MODULE ${source})
    else()
      add_executable(rig_${name} ${source})
    endif()
    target_link_libraries(rig_${name} PRIVATE ${library} ${CMAKE_DL_LIBS})
    target_link_options(rig_${name} PRIVATE -pthread LINKER:--as-needed)
    set_target_properties(rig_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "" SUFFIX ""
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
    add_dependencies(rig rig_${name})
  endif()
endforeach()
