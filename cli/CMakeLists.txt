# iconv is part of the C library on Linux, and a library of its own on macOS and Windows.
find_package(Iconv QUIET)
if(NOT Iconv_FOUND)
  pmukit_left_out("This builds the libraries, but NOT the pmukit command, which needs iconv.")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

include(import/Data.cmake)
include(profile/Elfutils.cmake)
include(list/Presets.cmake)
include(list/Search.cmake)

# The engine is linked in, so that the command runs from any prefix.
add_executable(pmukit_cli ${sources})
set_target_properties(pmukit_cli PROPERTIES OUTPUT_NAME pmukit)
target_include_directories(pmukit_cli PRIVATE . ${PROJECT_SOURCE_DIR}/src ${JANSSON_INCLUDE_DIR})
target_link_libraries(pmukit_cli PRIVATE pmukit_static ${JANSSON_LIBRARY} Iconv::Iconv m)
target_link_libraries(pmukit_cli PRIVATE pmukit_elfutils)
if(NOT APPLE AND NOT WIN32)
  target_link_options(pmukit_cli PRIVATE LINKER:--gc-sections)
endif()
install(TARGETS pmukit_cli)
install(FILES ${PROJECT_SOURCE_DIR}/completion/pmukit.bash RENAME pmukit
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
set(PMUKIT_ZSH_DIR ${CMAKE_INSTALL_DATADIR}/zsh/site-functions CACHE STRING
    "Where zsh's completion goes (Debian's packages use share/zsh/vendor-completions)")
install(FILES ${PROJECT_SOURCE_DIR}/completion/_pmukit DESTINATION ${PMUKIT_ZSH_DIR})
