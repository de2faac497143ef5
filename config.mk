# Defaults for the Makefile. Change them here, or on its command line. See docs/install.md.

# Where to install. A relative LIBDIR is taken to be under PREFIX.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
# Goes in front of every installed path, to stage a package.
DESTDIR ?=

# Options for CC, in compiling and in linking. CPPFLAGS, CFLAGS and LDFLAGS are used too.
OPTIM ?= -O2 -g
# If CC is a cross compiler, this one builds the tool that compiles the event data.
BUILD_CC ?= cc

# `no` leaves out libpfm.so.4, libpfm.so.3 and libpmc.
COMPAT ?= yes

BUILD = build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)
LDCONFIG ?= ldconfig
CMAKE_OPTIONS ?=
