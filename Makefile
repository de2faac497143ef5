# The habits of libpfm's users, on top of CMake.
include config.mk

CONFIGURE = cmake -S . -B $(BUILD) --log-level=WARNING -DCMAKE_INSTALL_PREFIX="$(PREFIX)" \
	-DCMAKE_INSTALL_LIBDIR="$(LIBDIR)" -DCMAKE_C_FLAGS="$(OPTIM)" -DCMAKE_BUILD_TYPE=None $(CMAKE_OPTIONS)
COMPILE = cmake --build $(BUILD) --parallel $(JOBS) -- --no-print-directory

.PHONY: all test install clean

all:
	$(CONFIGURE)
	$(COMPILE)

test:
	$(CONFIGURE) -DPMUKIT_TESTS=ON
	$(COMPILE)
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(JOBS)

install: all
	DESTDIR="$(DESTDIR)" cmake --install $(BUILD)

clean:
	rm -rf $(BUILD)
