# What runs in the guest. rig.py cross-builds the target `guest`, and puts all that lands in the
# folder `root` on the guest's PATH.
cmake_minimum_required(VERSION 3.20)
project(pmukit_guest LANGUAGES C)

get_filename_component(top ${PROJECT_SOURCE_DIR}/../../.. ABSOLUTE)
set(CMAKE_EXE_LINKER_FLAGS -static)
add_subdirectory(${top} pmukit)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-O2)
add_subdirectory(${top}/tests/count count)
add_subdirectory(${top}/tests/pmc pmc)
set_target_properties(perf_examples_common PROPERTIES INTERFACE_LINK_LIBRARIES pfm_static)

# To bring a program into the guest, name its target here.
set(programs pmukit_cli probe workload count_region sample self self_smpl notify_self
             pmc_driver_static)

set_target_properties(${programs} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/root)
add_custom_target(guest DEPENDS ${programs})
