# The habits of libpfm's users, on top of CMake. The settings are in config.mk.
include config.mk

# These goals go on with the last build, so that `make OPTIM=-m32; sudo make install` installs it.
remembered := CC BUILD_CC OPTIM CPPFLAGS CFLAGS LDFLAGS COMPAT
ifneq ($(and $(filter test install uninstall,$(MAKECMDGOALS)),$(wildcard $(BUILD)/settings.mk)),)
include $(BUILD)/settings.mk
$(foreach name,$(remembered),$(if $(filter environment,$(origin $(name))),,\
	$(eval $(name) = $$(last_$(name)))))
endif

ifeq ($(filter yes no,$(COMPAT)),)
$(error COMPAT must be yes or no)
endif

# $(call absolute,PATH,BASE). Some shells leave the tilde of `PREFIX=~/x` alone.
starts = $(filter $2%,$(firstword $1))
absolute = $(if $(call starts,$1,/),$1,$(if $(call starts,$1,~),$(subst ~,$(HOME),$1),$2/$1))
override PREFIX := $(call absolute,$(or $(PREFIX),/),$(CURDIR))
override LIBDIR := $(call absolute,$(LIBDIR),$(PREFIX))
override DESTDIR := $(if $(DESTDIR),$(call absolute,$(DESTDIR),$(CURDIR)))

# CMake must be told that CC is a cross compiler, and for which system.
target := $(shell $(CC) -dumpmachine 2>/dev/null)
target_is = $(strip $(foreach name,$1,$(findstring $(name),$(target))))
ifneq ($(target),$(shell $(BUILD_CC) -dumpmachine 2>/dev/null || echo $(target)))
system := $(if $(call target_is,mingw windows),Windows,$(if $(call target_is,darwin macos),Darwin,\
	$(if $(call target_is,linux),Linux)))
cross := $(if $(strip $(system)),-DCMAKE_SYSTEM_NAME=$(strip $(system)))
endif

compiler := $(CC) $(OPTIM) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
configure = CC="$(CC)" LDFLAGS="$(LDFLAGS)" cmake -S . -B "$(BUILD)" --log-level=WARNING \
	-DCMAKE_INSTALL_PREFIX="$(PREFIX)" -DCMAKE_INSTALL_LIBDIR="$(LIBDIR)" \
	-DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="$(strip $(OPTIM) $(CPPFLAGS) $(CFLAGS))" \
	-DPMUKIT_COMPAT=$(COMPAT) -DPMUKIT_BUILD_CC="$(BUILD_CC)" $(cross) $(CMAKE_OPTIONS)
compile = MAKEFLAGS=--no-print-directory cmake --build "$(BUILD)" --parallel $(JOBS)
say_left_out = cat "$(BUILD)/left-out.txt" 2>/dev/null || true

# Only root's installation on this very Linux system concerns the loader's cache.
refresh_loader = if [ -z "$(DESTDIR)$(cross)" ] && [ "$$(id -u) $$(uname)" = "0 Linux" ]; then \
	PATH="$$PATH:/sbin" $(LDCONFIG) || true; fi

.PHONY: all configure test bench install uninstall abi-baselines dist clean settings
.NOTPARALLEL:

all: configure
	@$(compile)
	@$(say_left_out)

configure: settings
	@$(configure)

test: settings
	@$(configure) -DPMUKIT_TESTS=ON
	@$(compile)
	MAKEFLAGS= ctest --test-dir "$(BUILD)" --output-on-failure --parallel $(JOBS)

bench: settings
	@$(configure) -DPMUKIT_BENCH=ON
	@$(compile)
	python3 bench/run.py "$(BUILD)" $(PEER)

# CMake would keep an installed file whose time is within a second of the new one's.
install: all
	@rm -f "$(BUILD)/install_manifest.txt"
	CMAKE_INSTALL_ALWAYS=1 DESTDIR="$(DESTDIR)" cmake --install "$(BUILD)"
	@$(refresh_loader)
	@$(say_left_out)

uninstall: all
	@cmake -DBUILD="$(BUILD)" -DDESTDIR="$(DESTDIR)" -P cmake/Uninstall.cmake
	@$(refresh_loader)

abi-baselines: all
	python3 tests/abi/baseline.py "$(BUILD)"

# The source archive that rpmbuild takes.
dist: name = pmukit-$(shell sed -n 's/^.define PMK_VERSION "\(.*\)"/\1/p' include/pmukit/base.h)
dist:
	@mkdir -p "$(BUILD)"
	git archive --prefix=$(name)/ -o "$(BUILD)/$(name).tar.gz" HEAD

clean:
	rm -rf "$(BUILD)"

# CMake learns about a compiler once, so with another one, or other options, it starts afresh.
settings:
	@command -v cmake >/dev/null || { echo "pmukit needs CMake 3.20 or later." >&2; exit 1; }
	@mkdir -p "$(BUILD)"
ifneq ($(wildcard $(BUILD)/settings.mk),)
	@grep -qxF -e "# $(compiler)" "$(BUILD)/settings.mk" || { \
		$(compile) --target clean >/dev/null 2>&1; \
		rm -rf "$(BUILD)/CMakeCache.txt" "$(BUILD)/CMakeFiles"; }
	@rm -f "$(BUILD)/settings.mk"
endif
	@printf '%s\n' "# $(compiler)" >"$(BUILD)/settings.mk" \
		$(foreach name,$(remembered),"last_$(name) = $($(name))")
