# Toolchain file for linking macOS programs with `zig cc` on another system. See docs/platforms.md.
set(CMAKE_SYSTEM_NAME Darwin)

# binutils cannot index an archive of Mach-O objects.
find_program(PMUKIT_ZIG zig REQUIRED)
set(CMAKE_C_CREATE_STATIC_LIBRARY "${PMUKIT_ZIG} ar qcs --format=darwin <TARGET> <OBJECTS>")

# Zig makes no bundles, and dlopen() takes a library just as well.
set(CMAKE_MODULE_LINKER_FLAGS_INIT -shared)

# Zig has no install_name_tool, so files are linked with the names that they will be installed by.
set(CMAKE_BUILD_WITH_INSTALL_NAME_DIR ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "Not needed")
