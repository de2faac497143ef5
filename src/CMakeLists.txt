# pmukit_add_layers(NAME FOLDER...) makes an object library of the C files in these folders.
function(pmukit_add_layers name)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX /builtin.c$) # see Table.cmake
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${name} PRIVATE ${PMUKIT_LIBRARY_OPTIONS})
endfunction()

pmukit_add_layers(pmukit_compiler base syntax catalog metric compile)
pmukit_add_layers(pmukit_engine event plan host pack context lookup perf api)
# Apart from the engine, because the libpfm libraries do not count.
pmukit_add_layers(pmukit_count count sample)
# The same for metrics, which only libpmukit has.
pmukit_add_layers(pmukit_metrics api/metrics count/metrics region)

include(${PROJECT_SOURCE_DIR}/cmake/Table.cmake)
pmukit_add_table(pmukit_table table.bin)
pmukit_add_table(pmukit_compact_table compact-table.bin --compact)
set_target_properties(pmukit_compact_table PROPERTIES EXCLUDE_FROM_ALL ON)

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

# What a compatibility library holds, and what libpmukit does.
set(PMUKIT_ENGINE pmukit_engine pmukit_compiler pmukit_compact_table PARENT_SCOPE)
set(PMUKIT_NATIVE pmukit_count pmukit_metrics pmukit_engine pmukit_compiler pmukit_table)
set(PMUKIT_NATIVE ${PMUKIT_NATIVE} PARENT_SCOPE)

pmukit_add_library(pmukit SOVERSION 0 MAP ${CMAKE_CURRENT_SOURCE_DIR}/libpmukit.map
                   INCLUDES ${PROJECT_SOURCE_DIR}/include OBJECTS ${PMUKIT_NATIVE}
                   DESCRIPTION "Encodes, plans and counts the events of CPU performance counters")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/pmukit TYPE INCLUDE)
