PYTHON ?= python3
PYTHON310 ?= $(firstword $(wildcard $(HOME)/.pyenv/versions/3.10*/bin/python) $(shell command -v python3.10))
BIN := .venv/bin
HAS_ROS_WHEELS := $(filter Linux-x86_64,$(shell uname -s)-$(shell uname -m))
# An installed ROS must not leak into the venv, which has its own.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH ROS_DISTRO LD_LIBRARY_PATH
# The tests start hundreds of processes, and each would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

LANES := test-core test-humble lint
# Spare threads would spin on the other lanes' cores.
ONE_THREAD := OMP_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1
PYTEST := -m pytest -q -rs --durations=5
# Most of torch and its like is never imported, and compiling it takes longer than unpacking it.
INSTALL_FOR_TESTS := install -q --no-compile

.PHONY: setup demo test $(LANES) test-nodes system test-system

setup: .venv/.setup

demo: setup
	$(if $(HAS_ROS_WHEELS),,$(error The ROS wheels are for x86-64 Linux. Elsewhere, install ROS and use colcon))
	$(BIN)/python -m tools.demo

# Nodes keep real time, so their tests have the machine to themselves.
test:
	@$(MAKE) --no-print-directory --keep-going --jobs $(if $(filter output-sync,$(.FEATURES)),--output-sync) $(LANES)
	@$(MAKE) --no-print-directory test-nodes

test-nodes: .venv/.test test-system
	$(ONE_THREAD) $(BIN)/python $(PYTEST) test/nodes $(if $(HAS_ROS_WHEELS),,|| test $$? = 5)

test-core: .venv/.test test-system
	$(ONE_THREAD) $(BIN)/python $(PYTEST) --ignore test/nodes

# The core on the oldest libraries that we support.
test-humble: $(if $(PYTHON310),.venv-humble/.setup test-system)
	$(if $(PYTHON310),$(ONE_THREAD) .venv-humble/bin/python $(PYTEST) --ignore test/nodes,@echo "skipped the Humble stack: it needs python3.10")

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

system:
	@sh tools/check_system.sh $(PYTHON)

test-system: system
	@sh tools/check_system.sh $(PYTHON) test

.venv-humble/.setup: tools/humble-stack.txt | system
	$(PYTHON310) -m venv .venv-humble
	.venv-humble/bin/pip $(INSTALL_FOR_TESTS) -r tools/humble-stack.txt
	.venv-humble/bin/pip $(INSTALL_FOR_TESTS) --no-deps onnxruntime==1.23.2
	touch $@

.venv/.setup: setup.py tools/ros-wheels.txt tools/build_messages.py | system
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e . $(if $(HAS_ROS_WHEELS),-r tools/ros-wheels.txt)
	$(if $(HAS_ROS_WHEELS),$(BIN)/python tools/build_messages.py)
	touch $@

.venv/.test: .venv/.setup tools/test-tools.txt
	$(BIN)/pip $(INSTALL_FOR_TESTS) -e '.[cnn,test,train]' -r tools/test-tools.txt
	touch $@
