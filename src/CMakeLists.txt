# pmukit_add_layers(NAME FOLDER...) makes an object library of the C files in these folders.
function(pmukit_add_layers name)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${name} PRIVATE ${PMUKIT_LIBRARY_OPTIONS})
endfunction()

pmukit_add_layers(pmukit_compiler base syntax catalog metric compile)
pmukit_add_layers(pmukit_engine event plan host pack context lookup perf api)
# Apart from the engine, because the libpfm libraries do not count.
pmukit_add_layers(pmukit_count count sample region)

include(${PROJECT_SOURCE_DIR}/cmake/Table.cmake)
set_source_files_properties(context/builtin.c PROPERTIES COMPILE_OPTIONS -fno-lto
                            OBJECT_DEPENDS ${PMUKIT_TABLE}
                            COMPILE_DEFINITIONS "PMK_TABLE_PATH=\"${PMUKIT_TABLE}\"")

# A pack's table is used as it is only by a build with the same definition of the table.
file(GLOB table_headers catalog/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table_headers})
set(fingerprint "")
foreach(header ${table_headers})
  file(SHA256 ${header} sum)
  string(SHA256 fingerprint "${fingerprint}${sum}")
endforeach()
string(SUBSTRING ${fingerprint} 0 15 fingerprint)
set_source_files_properties(pack/file.c PROPERTIES
                            COMPILE_DEFINITIONS PMK_TABLE_FINGERPRINT=0x${fingerprint})

# What every library holds.
set(PMUKIT_ENGINE pmukit_engine pmukit_compiler)
set(PMUKIT_ENGINE ${PMUKIT_ENGINE} PARENT_SCOPE)

pmukit_add_library(pmukit SOVERSION 0 MAP ${CMAKE_CURRENT_SOURCE_DIR}/libpmukit.map
                   INCLUDES ${PROJECT_SOURCE_DIR}/include OBJECTS pmukit_count ${PMUKIT_ENGINE}
                   DESCRIPTION "Encodes, plans and counts the events of CPU performance counters")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/pmukit TYPE INCLUDE)
