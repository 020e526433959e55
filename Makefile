# `make demo` and `make test` do all their own set-up, in a virtual environment of their own.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(if $(shell command -v uv),uv pip install --python $(BIN)/python,$(BIN)/python -m pip install)
HAS_PANGO := import ctypes; [ctypes.CDLL(f"lib{n}.so.0") for n in ("pango-1.0", "pangoft2-1.0", "harfbuzz-subset")]
# The tests start many processes, and each would compile every library again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test findings benchmark lint pango clean
.DELETE_ON_ERROR:

demo: pango $(VENV)/.product
	$(BIN)/model-audit demo

# The linters run beside the tests, and have the last word on the screen.
test: pango $(VENV)/.development
	@$(MAKE) --no-print-directory lint >$(VENV)/lint.log 2>&1 & \
		$(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder; status=$$?; \
		wait $$! || status=1; cat $(VENV)/lint.log; exit $$status

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# How often the findings name planted defects and fire on sound models, on seeds that they weren't tuned on.
findings: $(VENV)/.development
	cd tests && $(abspath $(BIN))/python -m study --first 1000 --jobs 2

# The peers' newest versions need Python 3.12, so they get an environment of their own.
BENCHMARK_PYTHON ?= python3.12
benchmark:
	$(MAKE) pango .venv-benchmark/.peers VENV=.venv-benchmark PYTHON=$(BENCHMARK_PYTHON)
	.venv-benchmark/bin/python -m benchmarks $(ONLY)

$(VENV)/.peers: benchmarks/requirements.txt $(VENV)/.product
	$(INSTALL) --quiet --requirement $<
	@touch $@

# Elsewhere than on Linux, model-audit itself says how to get Pango.
pango: | $(VENV)/.created
	@[ "$$(uname)" != Linux ] || $(BIN)/python -c '$(HAS_PANGO)' 2>/dev/null \
		|| sh .ci/apt-install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0

$(VENV)/.created:
	@command -v $(PYTHON) >/dev/null || sh .ci/apt-install python3 python3-venv
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"model-audit needs Python 3.11 or newer. Name one, as in: make demo PYTHON=python3.12")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null \
		|| sh .ci/apt-install "$$($(PYTHON) -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.product: pyproject.toml | $(VENV)/.created
	$(INSTALL) --quiet --editable .
	@touch $@

# LightGBM needs the system's OpenMP.
$(VENV)/.development: pyproject.toml | $(VENV)/.created
	@[ "$$(uname)" != Linux ] || $(BIN)/python -c 'import ctypes; ctypes.CDLL("libgomp.so.1")' 2>/dev/null \
		|| sh .ci/apt-install libgomp1
	$(INSTALL) --quiet --editable '.[all,test,test-models,lint]'
	@touch $@

clean:
	rm -rf $(VENV) .venv-benchmark .tools benchmarks/.cache dist
