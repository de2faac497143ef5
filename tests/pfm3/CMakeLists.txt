# These tests load the library into Python, which must then start with the sanitizer's runtime.
if(PMUKIT_SANITIZE MATCHES address)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY .. CALL set_property TEST pfm3 APPEND
                            PROPERTY ENVIRONMENT [[LD_PRELOAD=${runtime}]] ASAN_OPTIONS=detect_leaks=0)")
endif()
