PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: test lint

$(VENV)/installed: pyproject.toml setup.py
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@

test: $(VENV)/installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# mypy cannot read the folder mapping in setup.py, so it gets the same mapping as links.
lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typed/castlist
	ln -sf $(addprefix $(CURDIR)/,$(wildcard api/*.py) models formats transforms pipelines) build/typed/castlist/
	$(BIN)/mypy
