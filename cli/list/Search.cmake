# `pmukit list` has the vocabulary of its search built in.
set(vocabulary ${PROJECT_SOURCE_DIR}/data/search.txt)
set_source_files_properties(
  list/vocabulary.c PROPERTIES COMPILE_OPTIONS -fno-lto OBJECT_DEPENDS ${vocabulary}
  COMPILE_DEFINITIONS "LIST_VOCABULARY_PATH=\"${vocabulary}\"")
