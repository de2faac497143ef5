# `pmukit list --papi-presets` has the presets' formulas built in.
set(papi_presets ${PROJECT_SOURCE_DIR}/data/metrics/papi-presets.txt)
set_source_files_properties(
  list/for_papi.c PROPERTIES COMPILE_OPTIONS -fno-lto OBJECT_DEPENDS ${papi_presets}
  COMPILE_DEFINITIONS "PAPI_PRESETS_PATH=\"${papi_presets}\"")
