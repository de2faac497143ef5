# pmc(3) is about processes and their children, which Windows does not have in this sense.
if(WIN32)
  return()
endif()

find_package(Threads REQUIRED)
set(equivalents ${PROJECT_SOURCE_DIR}/data/pmc/equivalents.txt)

add_library(pmc_objects OBJECT counter.c equivalents.c events.c machine.c pmc.c)
target_include_directories(pmc_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
set_source_files_properties(equivalents.c PROPERTIES COMPILE_OPTIONS -fno-lto
                            OBJECT_DEPENDS ${equivalents}
                            COMPILE_DEFINITIONS "EQUIVALENTS_PATH=\"${equivalents}\"")

pmukit_add_library(pmc SOVERSION 1 MAP ${CMAKE_CURRENT_SOURCE_DIR}/libpmc.map
                   INCLUDES ${PROJECT_SOURCE_DIR}/include OBJECTS pmc_objects pmukit_count ${PMUKIT_ENGINE}
                   DESCRIPTION "NetBSD's pmc(3) interface, from pmukit")
target_link_libraries(pmc PRIVATE Threads::Threads)
target_link_libraries(pmc_static INTERFACE ${CMAKE_THREAD_LIBS_INIT})
install(FILES ${PROJECT_SOURCE_DIR}/include/pmc.h TYPE INCLUDE)
