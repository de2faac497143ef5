# Compiler settings that every target shares.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out like an installed one.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -ffunction-sections -fdata-sections)
# For the objects of a library.
set(PMUKIT_LIBRARY_OPTIONS -fvisibility=hidden)
if(NOT APPLE AND NOT WIN32)
  list(APPEND PMUKIT_LIBRARY_OPTIONS -fno-semantic-interposition)
endif()
# For -m32, Debian's gcc-multilib lends the kernel's headers of x86-64, which serve both word sizes.
# That package conflicts with every cross compiler, so do without it.
set(x86_headers /usr/include/x86_64-linux-gnu)
if(CMAKE_C_FLAGS MATCHES "-m32" AND NOT CMAKE_CROSSCOMPILING AND EXISTS ${x86_headers}/asm
   AND NOT EXISTS /usr/include/asm)
  add_compile_options(-idirafter${x86_headers})
endif()
if(MINGW)
  add_link_options(-static-libgcc) # or each DLL would need the compiler's own
endif()
if(PMUKIT_WERROR)
  add_compile_options(-Werror)
endif()
if(PMUKIT_SANITIZE)
  add_compile_options(-g -fsanitize=${PMUKIT_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PMUKIT_SANITIZE})
endif()
