# find_package(pmukit [COMPONENTS pfm pfm3 pmc]) gives the targets pmukit::pmukit, pmukit::pfm,
# pmukit::pfm3 and pmukit::pmc, as far as they are installed, and each with the suffix _static.
foreach(_pmukit_name pmukit pfm pfm3 pmc)
  include("${CMAKE_CURRENT_LIST_DIR}/${_pmukit_name}-targets.cmake" OPTIONAL)
endforeach()

foreach(_pmukit_name IN LISTS pmukit_FIND_COMPONENTS)
  if(TARGET pmukit::${_pmukit_name})
    set(pmukit_${_pmukit_name}_FOUND TRUE)
  elseif(pmukit_FIND_REQUIRED_${_pmukit_name})
    set(pmukit_FOUND FALSE)
    set(pmukit_NOT_FOUND_MESSAGE "This pmukit was installed without lib${_pmukit_name}.")
  endif()
endforeach()
unset(_pmukit_name)
