# The Python packages, laid out ready to import in the build folder's python/. They reach the engine
# through ctypes, so building them needs no Python.
set(PMUKIT_PYTHON_DIR "" CACHE STRING
    "Where to install the Python packages, such as lib/python3/dist-packages (default: nowhere)")

set(packages pmukit)
set(objects ${PMUKIT_NATIVE})
if(TARGET pfm4_objects)
  list(APPEND packages perfmon)
  list(APPEND objects pfm4_objects)
endif()
list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")

# One private library serves both packages, whichever libpfm.so.4 the system has. Its name keeps
# packaging tools from taking it for an extension module.
add_library(pmukit_python MODULE engine.c ${objects})
target_include_directories(pmukit_python PRIVATE ${PROJECT_SOURCE_DIR}/compat/pfm4/include)
set_target_properties(pmukit_python PROPERTIES PREFIX "" OUTPUT_NAME engine SUFFIX .so.0
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/pmukit)
if(NOT APPLE AND NOT WIN32)
  target_link_options(pmukit_python PRIVATE LINKER:-Bsymbolic LINKER:--gc-sections
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/engine.map)
endif()

set(files)
foreach(package ${packages})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${package}/*.py
       ${package}/py.typed)
  foreach(source ${sources})
    configure_file(${source} ${source} COPYONLY)
  endforeach()
  list(APPEND files ${sources})
endforeach()
if(perfmon IN_LIST packages)
  configure_file(${PROJECT_SOURCE_DIR}/data/pfm4-ids.txt perfmon/pfm4-ids.txt COPYONLY)
  list(APPEND files perfmon/pfm4-ids.txt)
endif()
set(info pmukit-${PROJECT_VERSION}.dist-info)
configure_file(METADATA.in ${info}/METADATA @ONLY)
list(APPEND files ${info}/METADATA)

if(PMUKIT_PYTHON_DIR)
  install(TARGETS pmukit_python DESTINATION ${PMUKIT_PYTHON_DIR}/pmukit COMPONENT python)
  foreach(file ${files})
    get_filename_component(folder ${file} DIRECTORY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${PMUKIT_PYTHON_DIR}/${folder}
            COMPONENT python)
  endforeach()
endif()
