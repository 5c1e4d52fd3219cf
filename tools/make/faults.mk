# `make faults` fails every allocation and every write in turn, and kills a server 200 times.
# The tests do a sample of each. `make thread-test` is the part that CI runs for data races.

.PHONY: faults thread-test

FAULTY := $(BUILD)/tests/faults/runnel
WRAPPED := $(shell awk -F ', ' '/^WRAP/ {print $$4}' tests/faults/inject.c)

# LeakSanitizer needs only to be linked in.
$(FAULTY): $(PROGRAM_OBJECTS) $(BUILD)/tests/faults/inject.o $(BUILD)/librunnel.a
	$(LINK) $(if $(SANITIZE),,-fsanitize=leak) $(WRAPPED:%=-Wl,--wrap=%) $^ $(LIBS) \
	    $(PROGRAM_LIBS) -o $@

test-programs: $(FAULTY)

faults: all $(FAULTY)
	RUNNEL_BUILD=$(BUILD) RUNNEL_EXHAUSTIVE=1 $(PYTHON) -m pytest -n $(shell nproc) -rP \
	    tests/program/test_faults.py tests/program/test_crashes.py $(PYTEST_FLAGS)

THREAD_TESTS := $(filter $(BUILD)/tests/runtime/%,$(TESTS))

thread-test: all $(EXAMPLES) $(THREAD_TESTS:%=%.passed)
	RUNNEL_BUILD=$(BUILD) $(PYTHON) -m pytest -n $(shell nproc) -m 'not slow' \
	    $(patsubst %,tests/program/test_%.py,serve watch pipes examples)
