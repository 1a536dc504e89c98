PYTHON ?= python3
PYTHON310 ?= $(firstword $(wildcard $(HOME)/.pyenv/versions/3.10*/bin/python) $(shell command -v python3.10))
BIN := .venv/bin
HAS_ROS_WHEELS := $(filter Linux-x86_64,$(shell uname -s)-$(shell uname -m))
# An installed ROS must not leak into the venv, which has its own.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH ROS_DISTRO LD_LIBRARY_PATH

.PHONY: setup demo test test-newest test-humble

setup: .venv/.setup

demo: setup
	$(if $(HAS_ROS_WHEELS),,$(error The ROS wheels are for x86-64 Linux. Elsewhere, install ROS and use colcon))
	$(BIN)/python -m tools.demo

test: test-newest test-humble

test-newest: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/pytest -q -rs

# The core on the oldest libraries that we support.
test-humble: $(if $(PYTHON310),.venv-humble/.setup)
	$(if $(PYTHON310),.venv-humble/bin/python -m pytest -q -rs --ignore test/nodes,@echo "skipped the Humble stack: it needs python3.10")

.venv-humble/.setup: tools/humble-stack.txt
	$(PYTHON310) -m venv .venv-humble
	.venv-humble/bin/pip install -q -r tools/humble-stack.txt
	.venv-humble/bin/pip install -q --no-deps onnxruntime==1.23.2
	touch $@

.venv/.setup: setup.py tools/ros-wheels.txt tools/build_messages.py
	@sh tools/check_system.sh $(PYTHON)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e . $(if $(HAS_ROS_WHEELS),-r tools/ros-wheels.txt)
	$(if $(HAS_ROS_WHEELS),$(BIN)/python tools/build_messages.py)
	touch $@

.venv/.test: .venv/.setup tools/test-tools.txt
	@sh tools/check_system.sh $(PYTHON) test
	$(BIN)/pip install -q -e '.[cnn,test,train]' -r tools/test-tools.txt
	touch $@
