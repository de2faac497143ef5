# `pmukit import` has data/sources.txt built in, and the text of data/, which packs copy from.
set(import_rules ${PROJECT_SOURCE_DIR}/data/sources.txt)
set(import_data ${CMAKE_CURRENT_BINARY_DIR}/data.txt)
file(GLOB data_paths CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/data/*/*.pmu ${PROJECT_SOURCE_DIR}/data/*/*/*.pmu)
add_custom_command(
  OUTPUT ${import_data} DEPENDS ${data_paths} ${PROJECT_BINARY_DIR}/data-files.txt
  COMMAND ${CMAKE_COMMAND} -E cat ${data_paths} > ${import_data}
  COMMENT "Joining the text of the event data" VERBATIM)
set_source_files_properties(
  import/data.c PROPERTIES COMPILE_OPTIONS -fno-lto
  OBJECT_DEPENDS "${import_rules};${import_data}" COMPILE_DEFINITIONS
  "IMPORT_RULES_PATH=\"${import_rules}\";IMPORT_DATA_PATH=\"${import_data}\"")
