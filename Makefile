# docs/contributing.md describes the targets. V=1 shows the commands.
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local

MAKEFLAGS += --no-print-directory $(if $(V),,--silent)
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN)
endif

# Several goals run one after another, each in a make of its own, since `setup` and `clean`
# change what the next one finds.
ifneq ($(word 2,$(MAKECMDGOALS)),)
.NOTPARALLEL:
.PHONY: $(MAKECMDGOALS)
$(MAKECMDGOALS):
	$(MAKE) $@ SETUP_FOR="$(MAKECMDGOALS)"
else

.PHONY: all setup demo test test-apps sanitize tsan lint format install uninstall deb clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

# The program

LIBRARIES := glib-2.0 libcjson libwebsockets libpng libjpeg vpx libgit2 inih libcurl gmime-3.0
# -isystem keeps the libraries' own warnings out of ours.
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LDLIBS += $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm -pthread
COMPILE_FLAGS := -std=gnu11 -Wall -Wextra $(if $(CI),-Werror) -D_GNU_SOURCE \
	-DWT_VERSION='"$(VERSION)"' -Isrc $(LIBRARY_FLAGS) $(CPPFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)
SAY = $(if $(MAKE_TERMOUT),echo,:)

PROGRAM := $(BUILD)/web-tester
SOURCES := $(sort $(shell find src -name '*.c'))
ASSETS := $(sort $(shell find src/inpage templates instructions -type f 2>/dev/null))
OBJECTS := $(filter-out %/main.o,$(SOURCES:%.c=$(BUILD)/%.o)) $(BUILD)/assets.o $(BUILD)/tables.o

all: $(PROGRAM)

$(PROGRAM): $(BUILD)/src/main.o $(OBJECTS)
	$(SAY) "link $@"
	$(LINK)

$(BUILD)/%.o: %.c | $(BUILD)/libraries-found
	$(SAY) "compile $<"
	mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: $(BUILD)/%.c
	$(CC) $(COMPILE_FLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/libraries-found:
	pkg-config --exists --print-errors --short-errors $(LIBRARIES) || \
		{ echo 'make setup installs what is missing' >&2; exit 1; }
	mkdir -p $(@D) && touch $@

# A folder's time changes when a file leaves it.
$(BUILD)/assets.c: src/base/embed.sh $(ASSETS) $(sort $(dir $(ASSETS))) | $(BUILD)/libraries-found
	sh $< $(ASSETS) >$@

$(BUILD)/tables.c: FORCE | $(BUILD)/libraries-found
	sh src/cmd/tables.sh $(SOURCES) >$@.new; cmp -s $@.new $@ || mv $@.new $@

setup:
	sh .ci/setup $(or $(SETUP_FOR),test)

demo: all
	$(PROGRAM) inspect / --serve tests/shop \
		--step 'fill:label=Search=teapot' \
		--step 'click:role=link[name="Harbour teapot"]' \
		--step 'click:role=button[name="Add to cart"]' \
		--step 'click:role=link[name="View cart"]' \
		--step 'click:role=link[name="Checkout"]' \
		--step 'fill:label=Email=shopper@example.test' \
		--step 'fill:label=Full name=Test Shopper' \
		--step 'fill:label=Address=1 Kiln Lane' \
		--step 'click:role=button[name="Place order"]' \
		--expect 'text=Thank you for your order'

clean:
	rm -rf $(BUILD)

# Tests. FILES picks some.

UNIT_SOURCES := $(wildcard tests/unit/*.c)
TESTS := $(or $(FILES),$(UNIT_SOURCES) $(wildcard tests/*.test.mjs tests/browser/*.test.mjs))
RUN_TESTS := WEB_TESTER_BIN=$(abspath $(PROGRAM)) node tests/support/run.mjs
THREADED_TESTS := $(wildcard tests/browser/threads.test.mjs)

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(OBJECTS)
	$(LINK)

test: all $(patsubst %.c,$(BUILD)/%,$(filter %.c,$(TESTS)))
	$(RUN_TESTS) $(TESTS)

test-apps: all
	path=$$(node tests/support/recent-node.mjs) && \
		PATH=$$path $(RUN_TESTS) $(or $(FILES),$(wildcard tests/apps/*.test.mjs))

# GLib's own allocator would hide its blocks from the sanitizers.
sanitize tsan: export G_SLICE := always-malloc

sanitize:
	UBSAN_OPTIONS=print_stacktrace=1 $(MAKE) test BUILD=$(BUILD)/asan \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'

# Linters. FILES picks some; a file is checked again when it, or a header that it reads, changes.

LINT_FILES := $(or $(FILES),$(shell find src templates tests recipes .ci -type f 2>/dev/null))
LINT_C := $(filter %.c %.h,$(LINT_FILES))
TIDY_MARKS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter src/%.c,$(LINT_C)))

.PHONY: lint-format lint-js

lint:
	$(MAKE) --keep-going lint-all

.PHONY: lint-all
lint-all: lint-format lint-js $(TIDY_MARKS)

lint-format:
	$(if $(LINT_C),clang-format --dry-run --Werror $(LINT_C))

lint-js:
	node .ci/lint.mjs $(filter %.js %.mjs,$(LINT_FILES))

$(BUILD)/tidy/%.ok: %.c .clang-tidy
	mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	clang-tidy --quiet $< -- $(COMPILE_FLAGS) -fno-caret-diagnostics
	touch $@

format:
	clang-format -i $(LINT_C)

-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES) $(UNIT_SOURCES)) $(TIDY_MARKS:.ok=.d)
endif
