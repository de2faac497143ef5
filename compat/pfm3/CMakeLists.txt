file(GLOB sources CONFIGURE_DEPENDS *.c ia64/*.c)
add_library(pfm3_objects OBJECT ${sources} ../common/library_lock.c)
target_include_directories(pfm3_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include
                                                ${PROJECT_SOURCE_DIR}/src)
target_compile_options(pfm3_objects PRIVATE ${PMUKIT_LIBRARY_OPTIONS})

pmukit_add_library(pfm3 SOVERSION 3 MAP ${CMAKE_CURRENT_SOURCE_DIR}/libpfm3.map
                   INCLUDES ${CMAKE_CURRENT_SOURCE_DIR} OBJECTS pfm3_objects ${PMUKIT_ENGINE}
                   DESCRIPTION "libpfm 3's interface, from pmukit" VERSION 3.10 INCLUDE_SUBDIR /pfm3)
install(DIRECTORY perfmon DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/pfm3)

# Built programs ask for libpfm.so.3, but -lpfm means libpfm4. So the link for -lpfm3 is made here.
if(NOT APPLE AND NOT WIN32)
  set_target_properties(pfm3 PROPERTIES OUTPUT_NAME pfm SUFFIX .so.3)
  set_property(TARGET pfm3 PROPERTY SOVERSION)
  set(link ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libpfm3.so)
  add_custom_command(TARGET pfm3 POST_BUILD BYPRODUCTS ${link}
                     COMMAND ${CMAKE_COMMAND} -E create_symlink libpfm.so.3 ${link})
  install(FILES ${link} TYPE LIB)
endif()
