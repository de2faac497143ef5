# Finds Jansson, which only the command needs, and sets JANSSON_LINKS if it suits this compiler.
find_path(JANSSON_INCLUDE_DIR jansson.h)
find_library(JANSSON_LIBRARY jansson)

# Finding it is not enough: with -m32 or a cross compiler, what is found may be this machine's.
if(JANSSON_INCLUDE_DIR AND JANSSON_LIBRARY AND NOT JANSSON_LINKS)
  include(CheckCSourceCompiles)
  unset(JANSSON_LINKS CACHE)
  set(CMAKE_REQUIRED_INCLUDES ${JANSSON_INCLUDE_DIR})
  set(CMAKE_REQUIRED_LIBRARIES ${JANSSON_LIBRARY})
  check_c_source_compiles("#include <jansson.h>\nint main(void) { return !json_null(); }"
                          JANSSON_LINKS)
  unset(CMAKE_REQUIRED_INCLUDES)
  unset(CMAKE_REQUIRED_LIBRARIES)
endif()
if(JANSSON_LINKS)
  return()
endif()

# Look again the next time, when it may have been installed.
unset(JANSSON_INCLUDE_DIR CACHE)
unset(JANSSON_LIBRARY CACHE)
set(advice "Install Jansson for this target (Debian: libjansson-dev, Fedora: jansson-devel)")
if(PMUKIT_TESTS)
  message(FATAL_ERROR "The tests need the pmukit command, which needs Jansson. ${advice}.")
endif()
pmukit_left_out("This builds the libraries, but NOT the pmukit command.\n${advice}, and build again.")
