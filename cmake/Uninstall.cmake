# cmake -DBUILD=FOLDER [-DDESTDIR=FOLDER] -P Uninstall.cmake
#
# Removes what the build in BUILD installs. The list comes from a trial installation, because the
# manifest of the last real one may be gone, or be that of another prefix.
cmake_minimum_required(VERSION 3.20)

get_filename_component(trial "${BUILD}/trial-installation" ABSOLUTE)
file(REMOVE_RECURSE "${trial}" "${BUILD}/install_manifest.txt")
set(ENV{DESTDIR} "${trial}")
execute_process(COMMAND "${CMAKE_COMMAND}" --install "${BUILD}" OUTPUT_QUIET
                COMMAND_ERROR_IS_FATAL ANY)
file(GLOB_RECURSE paths LIST_DIRECTORIES true RELATIVE "${trial}" "${trial}/*")
list(REVERSE paths) # a folder's files come before it

# Folders such as bin/ and include/ are shared, and stay even if they are empty.
set(own_folder "/(include|cmake|share|doc|[a-z]+-packages)/(pmukit|perfmon|pfm3)(/[^/]+)?$")
foreach(path IN LISTS paths)
  set(installed "${DESTDIR}/${path}")
  if(NOT IS_DIRECTORY "${trial}/${path}")
    if(EXISTS "${installed}" OR IS_SYMLINK "${installed}")
      message(STATUS "Removing: ${installed}")
      execute_process(COMMAND "${CMAKE_COMMAND}" -E rm "${installed}" COMMAND_ERROR_IS_FATAL ANY)
    endif()
  elseif("/${path}" MATCHES "${own_folder}")
    execute_process(COMMAND rmdir "${installed}" ERROR_QUIET)
  endif()
endforeach()
file(REMOVE_RECURSE "${trial}" "${BUILD}/install_manifest.txt")
