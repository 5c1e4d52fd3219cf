.PHONY: lint format tidy-flags

C_FILES = $(call find,include base numerics study formats runtime nodes tools tests,*.[ch])

# The analyzer explores fewer paths than by default, which keeps CI short.
tidy-flags: $(ASSETS:%=$(BUILD)/%.inc)
	@echo $(LANGUAGE) $(PRIVATE) -DRN_NO_CLONES -Xclang -analyzer-config -Xclang max-nodes=30000

format:
	clang-format -i $(C_FILES)
	ruff format .

lint:
	clang-format --dry-run --Werror $(C_FILES)
	ruff check .
	ruff format --check .
	$(PYTHON) -m mypy $(call find,tools,*.py)
	tools/make/tidy
