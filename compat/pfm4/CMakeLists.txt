set(ids_file ${PROJECT_SOURCE_DIR}/data/pfm4-ids.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ids_file})
file(STRINGS ${ids_file} constants REGEX "^[0-9]")
file(STRINGS ${ids_file} spare_ids REGEX "^[0-9].* spare$")
list(TRANSFORM constants REPLACE "^([0-9]+) ([^ ]+).*" "    PFM_PMU_\\2 = \\1")
list(TRANSFORM spare_ids REPLACE " .*" "")
list(JOIN constants ",\n" constants)
list(JOIN spare_ids "," spare_ids)
configure_file(pfmlib_pmus.h.in include/perfmon/pfmlib_pmus.h @ONLY)

set(includes ${CMAKE_CURRENT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR}/include)
add_library(pfm4_objects OBJECT encode.c errors.c ids.c info.c library.c listed.c verbose.c
            ../common/library_lock.c)
target_include_directories(pfm4_objects PRIVATE ${includes} ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/src)
target_compile_options(pfm4_objects PRIVATE ${PMUKIT_LIBRARY_OPTIONS})
set_source_files_properties(ids.c PROPERTIES COMPILE_DEFINITIONS "PFM4_SPARE_IDS=${spare_ids}")

pmukit_add_library(pfm SOVERSION 4 MAP ${CMAKE_CURRENT_SOURCE_DIR}/libpfm.map INCLUDES ${includes}
                   OBJECTS pfm4_objects ${PMUKIT_ENGINE}
                   DESCRIPTION "libpfm4's interface, from pmukit" VERSION 4.13.0)
install(DIRECTORY include/perfmon ${CMAKE_CURRENT_BINARY_DIR}/include/perfmon TYPE INCLUDE)
