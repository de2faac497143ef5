# cmake -D AR=.. -D RANLIB=.. -D ARCHIVE=FILE -D OBJECTS=FILE -P Archive.cmake
#
# Packs a static library again, with a name of its own for each member. ar keeps only a file's base
# name, and programs such as PAPI unpack an archive into one folder. OBJECTS holds a list of paths.
file(READ ${OBJECTS} objects)
set(folder ${OBJECTS}.members)
file(REMOVE_RECURSE ${folder} ${ARCHIVE})
file(MAKE_DIRECTORY ${folder})
set(members "")
foreach(object ${objects})
  # .../pmukit_engine.dir/api/encode.c.o becomes pmukit_engine_api_encode.c.o.
  string(REGEX REPLACE "^.*/([^/]+)\\.dir/(\\./)?" "\\1/" name ${object})
  string(REPLACE / _ name ${name})
  file(CREATE_LINK ${object} ${folder}/${name} COPY_ON_ERROR)
  list(APPEND members ${name})
endforeach()
execute_process(COMMAND ${AR} qc ${ARCHIVE} ${members} WORKING_DIRECTORY ${folder}
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${RANLIB} ${ARCHIVE} COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${folder})
