# `make` builds build/runnel and the libraries. See CONTRIBUTING.md for the other targets.

BUILD ?= build
CFLAGS ?= -O3 -g
# Debian's packages install their modules for this interpreter, whatever else is on the PATH.
PYTHON ?= /usr/bin/python3
MAKEFLAGS += --no-builtin-rules $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))

VERSION := $(shell sed -n 's/^.define RN_VERSION "\(.*\)"/\1/p' include/runnel.h)
SONAME := librunnel.so.$(firstword $(subst ., ,$(VERSION)))

# msgpack-c took this name in version 6.
MSGPACK := $(shell pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack)
PACKAGES := libuv $(MSGPACK) openblas yaml-0.1 zlib libisal jansson
OTHER_LIBS := -lcsv -lm -pthread
LIBS := $(shell pkg-config --libs $(PACKAGES)) $(OTHER_LIBS)
PROGRAM_LIBS := $(shell pkg-config --libs libmicrohttpd)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wcast-qual -Wwrite-strings \
    -Wno-overlength-strings -Wno-format-truncation -Wno-unknown-warning-option -Wno-pass-failed
LANGUAGE := -std=c11 -D_GNU_SOURCE -fopenmp-simd -Iinclude \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
CODE := -fPIC -fvisibility=hidden -pthread -fno-math-errno -fno-trapping-math -ffp-contract=fast
ifdef SANITIZE
SANITIZER := -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer -DRN_NO_CLONES
endif
# Only the library and its tests see the private headers.
PRIVATE = -I. -I$(BUILD)
COMPILE = $(CC) $(LANGUAGE) $(PRIVATE) $(WARNINGS) $(CODE) $(SANITIZER) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(SANITIZER) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed

find = $(sort $(shell find $(wildcard $(1)) /dev/null -name '$(2)'))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

NODES := $(notdir $(patsubst %/,%,$(dir $(wildcard nodes/*/node.c))))
GRAPHS := $(call find,graphs,*.yaml)
ASSETS := $(call find,nodes,*.css) $(call find,nodes,*.js)
LAYERED_OBJECTS := $(call objects,$(call find,base numerics study formats runtime nodes,*.c))
LIBRARY_OBJECTS := $(LAYERED_OBJECTS) $(BUILD)/catalogue.o
PROGRAM_OBJECTS := $(call objects,$(call find,tools/runnel,*.c))
TESTS := $(patsubst %.c,$(BUILD)/%,$(call find,tests,test_*.c))
TEST_SUPPORT := $(call objects,$(call find,tests/support,*.c))
# One source file each, built against the public headers alone.
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(call find,tools/examples,*.c))
BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(call find,tools/bench,*.c))

.PHONY: all test unit-test program-test test-programs bench clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/runnel $(BUILD)/librunnel.a $(BUILD)/librunnel.so

$(BUILD)/tools/%.o: PRIVATE =
$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

# Every nodes/<name>/node.c and every graph is compiled in. Rewritten only when it changes.
$(BUILD)/catalogue.c: FORCE
	@mkdir -p $(@D)
	@sh tools/make/catalogue.sh "$(NODES)" $(GRAPHS) > $@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@
$(BUILD)/catalogue.o: $(BUILD)/catalogue.c
	$(COMPILE) -c $< -o $@

# A node's style sheet or script, as a string literal to #include.
$(BUILD)/%.inc: %
	@mkdir -p $(@D)
	sed -f tools/make/quote.sed $< > $@
$(LIBRARY_OBJECTS): | $(ASSETS:%=$(BUILD)/%.inc)

# Nothing is linked while a layer uses what it must not.
$(BUILD)/layers.checked: $(LAYERED_OBJECTS) $(PROGRAM_OBJECTS) tools/make/layers.awk
	@sh tools/make/layers.sh $(BUILD) $(filter %.o,$^)
	@touch $@
$(BUILD)/librunnel.a $(BUILD)/librunnel.so: | $(BUILD)/layers.checked

# One object, so that the private symbols can be made local.
$(BUILD)/librunnel.a: $(LIBRARY_OBJECTS)
	$(LD) -r $^ -o $(BUILD)/runnel.o
	objcopy --localize-hidden $(BUILD)/runnel.o
	objcopy --wildcard --keep-global-symbol='rn_*' $(BUILD)/runnel.o
	rm -f $@ && $(AR) rcs $@ $(BUILD)/runnel.o

$(BUILD)/librunnel.so: $(LIBRARY_OBJECTS) tools/make/exports.map
	$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--version-script=tools/make/exports.map \
	    $(LIBRARY_OBJECTS) $(LIBS) -o $@
	ln -sf librunnel.so $(BUILD)/$(SONAME)

$(BUILD)/runnel: $(PROGRAM_OBJECTS) $(BUILD)/librunnel.a
	$(LINK) $^ $(LIBS) $(PROGRAM_LIBS) -o $@

$(EXAMPLES) $(BENCH_PROGRAMS): %: %.o $(BUILD)/librunnel.a
	$(LINK) $^ $(LIBS) -o $@

$(BUILD)/private.a: $(LIBRARY_OBJECTS) $(TEST_SUPPORT)
	rm -f $@ && $(AR) rcsT $@ $^

$(TESTS): %: %.o $(BUILD)/private.a
	$(LINK) $^ $(LIBS) -lcmocka -o $@

test-programs: all $(TESTS) $(EXAMPLES)

%.passed: % FORCE
	@OPENBLAS_NUM_THREADS=1 timeout 300 $< > $<.log 2>&1; status=$$?; cat $<.log; exit $$status

unit-test: $(TESTS:%=%.passed)

program-test: test-programs
	RUNNEL_BUILD=$(BUILD) $(PYTHON) -m pytest -n $(shell nproc) $(PYTEST_FLAGS)

test: unit-test program-test

bench: all $(BENCH_PROGRAMS)
	RUNNEL_BUILD=$(BUILD) $(PYTHON) tools/bench/run.py $(ONLY)

clean:
	rm -rf $(BUILD)

include $(wildcard tools/make/*.mk)
-include $(patsubst %.c,$(BUILD)/%.d,$(call find,base numerics study formats runtime nodes tools tests,*.c))
