# Compiles data/ into the tables that the libraries embed.
set(PMUKIT_BUILD_CC cc CACHE STRING "In a cross build, the C compiler for the build machine")
set(PMUKIT_ARCHITECTURES "" CACHE STRING "Keep only the models of these, such as x86,arm (default: all)")

file(GLOB data_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/data/*/*.pmu ${PROJECT_SOURCE_DIR}/data/*/*/*.pmu)
list(TRANSFORM data_files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE data_paths)

set(tablec_main ${PROJECT_SOURCE_DIR}/tools/tablec.c)
if(CMAKE_CROSSCOMPILING)
  set(tablec ${PROJECT_BINARY_DIR}/tools/pmukit-tablec)
  get_target_property(tablec_sources pmukit_compiler SOURCES)
  file(GLOB tablec_headers ${PROJECT_SOURCE_DIR}/src/*/*.h)
  separate_arguments(build_cc NATIVE_COMMAND ${build_cc})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
  add_custom_command(
    OUTPUT ${tablec} DEPENDS ${tablec_main} ${tablec_sources} ${tablec_headers} VERBATIM
    COMMAND ${PMUKIT_BUILD_CC} -O1 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR}/include
            -I${PROJECT_SOURCE_DIR}/src -o ${tablec} ${tablec_main} ${tablec_sources})
else()
  set(tablec pmukit-tablec)
  add_executable(${tablec} ${tablec_main})
  target_link_libraries(${tablec} PRIVATE pmukit_compiler)
  set_target_properties(${tablec} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
endif()

if(CMAKE_C_BYTE_ORDER STREQUAL BIG_ENDIAN)
  set(byte_order big)
else()
  set(byte_order little)
endif()

# The list is a dependency too, so that removing a file recompiles the rest.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/data-files.txt CONTENT "${PMUKIT_ARCHITECTURES};${data_files}")

# pmukit_add_table(NAME FILE [OPTION...]) makes the object library NAME, which embeds a table.
function(pmukit_add_table name file)
  set(table ${PROJECT_BINARY_DIR}/${file})
  if(PMUKIT_ARCHITECTURES)
    string(REGEX REPLACE "[; ]+" "," only "--only=${PMUKIT_ARCHITECTURES}")
  endif()
  add_custom_command(
    OUTPUT ${table} DEPENDS ${tablec} ${data_paths} ${PROJECT_BINARY_DIR}/data-files.txt
    COMMAND ${tablec} ${ARGN} ${only} ${byte_order} ${table} ${data_files}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Compiling the data into ${file}" VERBATIM)
  # Each table gets its own copy of the source, since a source's dependencies hold for all targets.
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  configure_file(context/builtin.c ${source} COPYONLY)
  add_library(${name} OBJECT ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${name} PRIVATE ${PMUKIT_LIBRARY_OPTIONS} -fno-lto)
  target_compile_definitions(${name} PRIVATE "PMK_TABLE_PATH=\"${table}\"")
  set_property(SOURCE ${source} PROPERTY OBJECT_DEPENDS ${table})
endfunction()
