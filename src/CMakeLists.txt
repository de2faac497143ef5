# pmukit_add_layers(NAME FOLDER...) makes an object library of the C files in these folders.
function(pmukit_add_layers name)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${name} PRIVATE PMK_BUILDING)
  target_compile_options(${name} PRIVATE -fvisibility=hidden -fno-semantic-interposition)
endfunction()

pmukit_add_layers(pmukit_engine base catalog compile event plan host context)
set(native_objects pmukit_engine)

pmukit_add_library(pmukit SOVERSION 0 MAP ${CMAKE_CURRENT_SOURCE_DIR}/libpmukit.map
                   INCLUDES ${PROJECT_SOURCE_DIR}/include OBJECTS ${native_objects})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/pmukit TYPE INCLUDE)
