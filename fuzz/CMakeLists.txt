# Each targets/NAME.c is the program fuzz_NAME. In a build with the sanitizer fuzzer-no-link it is a
# libFuzzer program. In any other it only replays inputs, and is a test of its seeds and findings.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING OR NOT PMUKIT_CLI
   OR NOT PMUKIT_COMPAT)
  return()
endif()

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_custom_command(
  OUTPUT ${seeds}/ring.dict DEPENDS seeds.py example.pmu ../tests/hosts/machines.py
  COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${seeds}
  COMMENT "Writing the fuzz targets' seeds" VERBATIM)
add_custom_target(fuzz_seeds DEPENDS ${seeds}/ring.dict)
add_custom_target(fuzzers ALL)

file(GLOB common CONFIGURE_DEPENDS common/*.c)
add_library(fuzz_common STATIC ${common})
target_include_directories(fuzz_common PUBLIC common ../src)
target_link_libraries(fuzz_common PUBLIC pmukit_static)
target_compile_definitions(fuzz_common PUBLIC HOSTS="${seeds}/hosts"
                           EXAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/example.pmu")

add_library(fuzz_command STATIC command.c
            "$<FILTER:$<TARGET_OBJECTS:pmukit_cli>,EXCLUDE,/main[.]c>")
target_include_directories(fuzz_command PRIVATE ../cli ${JANSSON_INCLUDE_DIR})
target_link_libraries(fuzz_command PUBLIC fuzz_common ${JANSSON_LIBRARY} m)

if(PMUKIT_SANITIZE MATCHES fuzzer)
  set_source_files_properties(../src/base/arena.c TARGET_DIRECTORY pmukit_compiler
                              PROPERTIES COMPILE_DEFINITIONS PMK_FUZZING)
  # Tracing the comparisons of the edit distance would take half of all the time.
  set_source_files_properties(../src/base/guess.c TARGET_DIRECTORY pmukit_compiler
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
  target_link_options(fuzz_common INTERFACE -fsanitize=fuzzer)
  # Coverage of the checks themselves would only slow the search down and lead it astray.
  target_compile_options(fuzz_common PUBLIC -fno-sanitize=fuzzer-no-link)
else()
  target_sources(fuzz_common PRIVATE replay.c)
endif()

set(library_of_pfm3 pfm3_static)
set(library_of_pfm4 pfm_static)
set(library_of_pmc pmc_static)
file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source})
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_command ${library_of_${name}})
  add_dependencies(fuzz_${name} fuzz_seeds)
  add_dependencies(fuzzers fuzz_${name})
  add_test(NAME fuzz/${name}
           COMMAND sh -c "find \"$@\" -type f -path '*/${name}/*' -exec \"$0\" {} +"
                   $<TARGET_FILE:fuzz_${name}> ${seeds}/${name} ${CMAKE_CURRENT_SOURCE_DIR}/findings)
endforeach()
target_include_directories(fuzz_pmc PRIVATE ../compat/pmc)
target_link_options(fuzz_pmc PRIVATE LINKER:--wrap=syscall)
