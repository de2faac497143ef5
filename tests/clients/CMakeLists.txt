add_library(log_open MODULE log_open.c)
target_link_libraries(log_open PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(log_open PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
