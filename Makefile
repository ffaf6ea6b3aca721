BIN := .venv/bin
# ONNX Runtime and the ROS wheels have no build for a later Python.
VERSION := $(file < .python-version)
# The pinned versions are for that Python; others take what setup.py allows.
PINS = $(if $(filter $(VERSION).%,$(shell $(PYTHON) --version)),-c constraints.txt)
ifdef ROS_DISTRO
# A sourced ROS installation brings its Python and rclpy, and its cv_bridge needs NumPy 1 and OpenCV 4.
PYTHON ?= python3
VENV_OPTIONS := --system-site-packages
PINS := -c constraints-ros.txt
else
PYTHON ?= $(or $(shell command -v python$(VERSION)),python3)
ROS_EXTRA := ,ros-wheels
endif

# The tests start hundreds of processes, and each would compile its modules anew.
unexport PYTHONDONTWRITEBYTECODE
PARTS := test-nodes test-unit test-replay test-training test-types
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --durations=5

.PHONY: demo test $(PARTS)

demo: .venv/demo-ready
	$(BIN)/fieldbot run sim --set steering.speed_m_s=1.5 --set sim.length_m=20 \
		--set field.turns=auto --set field.passes=2 --set sim.seed=3 --out runs/demo --overwrite

test: .venv/test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(MAKE) --jobs=2 --output-sync --keep-going $(PARTS)

test-nodes:
	$(PYTEST) test/nodes test/launch

test-unit:
	$(PYTEST) test/unit --ignore test/unit/test_training.py

test-replay:
	$(PYTEST) test/replay

test-training:
	$(PYTEST) test/unit/test_training.py

test-types:
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV_OPTIONS) .venv

.venv/demo-ready: setup.py constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet $(PINS) --editable '.$(if $(ROS_EXTRA),[ros-wheels])'
	touch $@

.venv/test-ready: setup.py constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile $(PINS) --editable '.[train,tune,test$(ROS_EXTRA)]'
	touch $@ .venv/demo-ready
