# Each target sets up what it needs in $(VENV). After `make setup`, demo and test need no network.

ifdef ROS_DISTRO
# rclpy is built for one Python, so pyenv must not swap it for that of .python-version.
export PYENV_VERSION ?= system
PYTHON ?= python3
else
PYTHON ?= $(or $(shell command -v python$(file < .python-version)),python3)
endif
VENV = .venv
# Where rclpy comes from: the wheels of `jazzy` or `kilted`, or `system` for whatever $(PYTHON) has.
ROS = $(if $(ROS_DISTRO),system,jazzy)

BIN = $(VENV)/bin
INSTALLED = $(VENV)/installed-$(ROS)
# Interface packages are built into the environment, where a sourced ROS would not look.
PYTEST = LD_LIBRARY_PATH="$(abspath $(VENV))/lib$(LD_LIBRARY_PATH:%=:%)" $(BIN)/python -m pytest

.PHONY: setup demo test lint format test-core test-ros benchmark docs pictures pins clean
.NOTPARALLEL:

setup: $(INSTALLED)

demo: setup
	$(BIN)/legged-dynamics demo $(ARGS)

test: lint test-core test-ros

lint: setup
	$(BIN)/python -m ruff check
	$(BIN)/python -m ruff format --check
	$(BIN)/python -m mypy
	$(BIN)/lint-imports --no-logo

format: setup
	$(BIN)/python -m ruff check --fix-only
	$(BIN)/python -m ruff format

test-core: setup
	$(PYTEST) --ignore test/ros --numprocesses auto --maxprocesses 8 --dist loadfile $(ARGS)

# One at a time: each of these tests already runs several processes.
test-ros: setup
	test/interfaces/build $(VENV)
	$(PYTEST) test/ros $(ARGS)

benchmark: setup
	test/interfaces/build $(VENV)
	$(BIN)/python -m benchmarks $(ARGS)

docs: setup
	$(BIN)/python -m docs.parameter_reference > docs/parameters.md

# Needs chromium, and OpenGL through EGL (libegl1 will do without a GPU).
pictures: setup
	$(BIN)/python -m pip install --quiet 'pillow>=10.4' pycollada trimesh
	MUJOCO_GL=egl $(BIN)/python -m docs.pictures

pins: setup
	requirements/pin $(VENV)

clean:
	rm -rf .venv .venv-ci .*_cache .hypothesis build dist *.egg-info

# An environment that was set up for another ROS starts afresh.
$(INSTALLED): setup.py requirements/install $(wildcard requirements/*.txt)
	$(PYTHON) -m venv $(VENV) $(if $(filter system,$(ROS)),--system-site-packages) \
		$(if $(filter-out $@,$(wildcard $(VENV)/installed-*)),--clear)
	requirements/install $(VENV) $(ROS)
	touch $@
