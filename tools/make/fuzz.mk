# `make fuzz` runs each tests/fuzz/fuzz_NAME.c under libFuzzer, one after another.
# `make fuzz ONLY=NAME SECONDS=20` runs one. First inputs come from tests/fuzz/seeds/NAME, and
# what a run finds stays in build/fuzz.

SECONDS ?= 300
FUZZ_CC ?= clang
FUZZ_BUILD := build/fuzz
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))

.PHONY: fuzz

$(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/fuzz_%): %: %.o $(BUILD)/private.a
	$(LINK) -fsanitize=fuzzer $^ $(LIBS) -lcmocka -o $@

fuzz:
	@for name in $(or $(ONLY),$(FUZZ_NAMES)); do \
	    program=$(FUZZ_BUILD)/tests/fuzz/fuzz_$$name; \
	    $(MAKE) CC="$(FUZZ_CC)" BUILD=$(FUZZ_BUILD) CFLAGS="-O1 -g" \
	        SANITIZE=fuzzer-no-link,address,undefined $$program && \
	    mkdir -p $(FUZZ_BUILD)/corpus/$$name && \
	    OPENBLAS_NUM_THREADS=1 $$program -max_total_time=$(SECONDS) -timeout=10 -verbosity=0 \
	        -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/$$name- \
	        $(FUZZ_BUILD)/corpus/$$name $$(ls -d tests/fuzz/seeds/$$name 2>/dev/null) || exit 1; \
	done
