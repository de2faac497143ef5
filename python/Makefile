# `make` builds the wheel into ../build/wheel, and `make install` hands it to pip.
PYTHON ?= python3
WHEELS ?= ../build/wheel

.PHONY: all install clean

all: clean
	$(PYTHON) backend/pmukit_build.py "$(WHEELS)"

install: all
	$(PYTHON) -m pip install --no-index --force-reinstall "$(WHEELS)"/pmukit-*.whl

clean:
	rm -f "$(WHEELS)"/pmukit-*.whl
