# docs/contributing.md describes the targets. V=1 shows the commands.
VERSION := 0.2.0
ASAN_FLAGS := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# SANITIZE=1 makes any goal under ASan and UBSan. GLib's own allocator would hide its blocks from them.
ifdef SANITIZE
BUILD ?= build/asan
CFLAGS := $(ASAN_FLAGS)
export G_SLICE := always-malloc
export UBSAN_OPTIONS := print_stacktrace=1
endif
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

.PHONY: all setup demo clean install uninstall deb programs test test-apps coverage sanitize tsan \
	dist npm bench fuzz fuzz-targets lint lint-all lint-format lint-js lint-py lint-sh lint-shapes format
.SECONDARY:
.DELETE_ON_ERROR:

# The program

LIBRARIES := glib-2.0 gio-2.0 libcjson libwebsockets libpng libjpeg vpx libgit2 inih libcurl gmime-3.0
LEAST_VERSIONS := 'glib-2.0 >= 2.74' 'libcurl >= 7.85' 'libgit2 >= 1.5' 'libwebsockets >= 4.1'
# -isystem keeps the libraries' own warnings out of ours.
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LDLIBS += $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm -pthread
# Clang takes a lock that g_autoptr releases for an unused variable.
WARNINGS := -Wall -Wextra $(if $(CI),-Werror) \
	$(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),-Wno-unused-variable)
COMPILE_FLAGS := -std=gnu11 $(WARNINGS) -D_GNU_SOURCE \
	-DWT_VERSION='"$(VERSION)"' -Isrc $(LIBRARY_FLAGS) $(CPPFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)
SAY = $(if $(MAKE_TERMOUT),echo,:)

PROGRAM := $(BUILD)/web-tester
SOURCES := $(sort $(shell find src -name '*.c'))
ASSETS := $(sort $(shell find src -name '*.js' -o -name '*.cjs' -o -name '*.py'; find templates instructions -type f))
OBJECTS := $(filter-out %/main.o,$(SOURCES:%.c=$(BUILD)/%.o)) $(BUILD)/assets.o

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
	pkg-config --exists --print-errors --short-errors $(LIBRARIES) $(LEAST_VERSIONS) || \
		{ echo 'make setup installs what is missing; docs/install.md has other ways' >&2; exit 1; }
	mkdir -p $(@D) && touch $@

# A folder's time changes when a file leaves it.
$(BUILD)/assets.c: src/base/embed.sh $(ASSETS) $(sort $(dir $(ASSETS))) | $(BUILD)/libraries-found
	sh $< $(ASSETS) >$@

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

# Installation. The program writes its own man page.

DEST = $(DESTDIR)$(PREFIX)
INSTALLED := bin/web-tester share/man/man1/web-tester.1 share/doc/web-tester \
	share/bash-completion/completions/web-tester share/zsh/site-functions/_web-tester \
	share/fish/vendor_completions.d/web-tester.fish

install: all
	$(PROGRAM) man >$(BUILD)/web-tester.1
	for path in $(dir $(INSTALLED)) share/doc/web-tester/docs; do \
		(umask 022 && mkdir -p "$(DEST)/$$path") || exit; done
	install -m 755 $(PROGRAM) "$(DEST)/bin/"
	install -m 644 $(BUILD)/web-tester.1 "$(DEST)/share/man/man1/"
	install -m 644 LICENSE $(wildcard README.md) "$(DEST)/share/doc/web-tester/"
	install -m 644 $(wildcard docs/*.*) "$(DEST)/share/doc/web-tester/docs/"
	install -m 644 templates/completion/web-tester.bash "$(DEST)/share/bash-completion/completions/web-tester"
	install -m 644 templates/completion/web-tester.zsh "$(DEST)/share/zsh/site-functions/_web-tester"
	install -m 644 templates/completion/web-tester.fish "$(DEST)/share/fish/vendor_completions.d/"

uninstall:
	for path in $(INSTALLED); do rm -rf "$(DEST)/$$path"; done

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/web-tester PREFIX=/usr
	sh .ci/deb $(BUILD)/deb $(VERSION)

# An archive that brings its libraries. The old kind of search path also serves the libraries' own
# needs, and sets no variable that the browser or the app would inherit.
PLATFORM := $(shell uname -s | tr A-Z a-z)-$(shell uname -m)
DIST := $(BUILD)/dist/web-tester-$(VERSION)-$(PLATFORM)
ARCHIVE := $(BUILD)/$(notdir $(DIST)).tar.gz

dist: all
	rm -rf $(DIST)
	$(MAKE) install DESTDIR=$(DIST) PREFIX=
	$(CC) $(CFLAGS) $(LDFLAGS) -s -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib' \
		-o $(DIST)/bin/web-tester $(BUILD)/src/main.o $(OBJECTS) $(LDLIBS)
	sh .ci/dist $(DIST) $(ARCHIVE)

# ARCHIVES packs those of several machines in place of this one's.
npm: $(if $(ARCHIVES),,dist)
	sh .ci/npm $(BUILD) $(VERSION) $(or $(ARCHIVES),$(ARCHIVE))

# Tests. FILES picks some.

UNIT_SOURCES := $(wildcard tests/unit/*.c tests/fuzz/*.c)
TESTS := $(or $(FILES),$(UNIT_SOURCES) $(wildcard tests/*.test.mjs tests/browser/*.test.mjs))
RUN_TESTS := WEB_TESTER_BIN=$(abspath $(PROGRAM)) node tests/support/run.mjs

# From an archive, each test program links only what it calls.
$(BUILD)/objects.a: $(OBJECTS)
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/objects.a
	$(LINK)

# Outside `make fuzz`, a fuzz target is a quick, seeded test.
FUZZ_MAIN ?= $(BUILD)/tests/support/replay.o
$(BUILD)/tests/fuzz/%: $(BUILD)/tests/fuzz/%.o $(FUZZ_MAIN) $(BUILD)/objects.a
	$(LINK)

programs: all $(patsubst %.c,$(BUILD)/%,$(filter %.c,$(TESTS)))

test: programs
	$(RUN_TESTS) $(TESTS)

test-apps: all
	path=$$(node tests/support/recent-node.mjs) && \
		PATH=$$path $(RUN_TESTS) $(or $(FILES),$(wildcard tests/apps/*.test.mjs))

bench: all
	path=$$(node tests/support/recent-node.mjs) && \
		PATH=$$path WEB_TESTER_BIN=$(abspath $(PROGRAM)) node tests/support/run-bench.mjs $(PARTS)

# Line coverage, in a build of its own. The table is printed even if a test failed.

GCOV ?= gcov

coverage:
	find $(BUILD)/coverage -name '*.gcda' -delete 2>/dev/null || true
	$(MAKE) test BUILD=$(BUILD)/coverage CFLAGS='-O0 --coverage -fprofile-update=atomic'; status=$$?; \
		GCOV='$(GCOV)' node .ci/coverage.mjs $(BUILD)/coverage $(SOURCES) && exit $$status

# Sanitizers, each in a build of its own. GOAL=programs builds without running.

GOAL ?= test

tsan fuzz: export G_SLICE := always-malloc
fuzz: export UBSAN_OPTIONS := print_stacktrace=1

sanitize:
	$(MAKE) $(GOAL) BUILD=$(BUILD)/asan SANITIZE=1

tsan:
	$(MAKE) $(GOAL) BUILD=$(BUILD)/tsan CFLAGS='-O1 -g1 -fsanitize=thread' WRAPPERS=tests/support/tsan \
		FILES='$(or $(FILES),tests/browser/threads.test.mjs)'

# The linker sends GLib's locks through that file's __wrap_ functions.
ifdef WRAPPERS
$(PROGRAM): $(BUILD)/$(WRAPPERS).o
$(PROGRAM): LDLIBS += $$(nm $(BUILD)/$(WRAPPERS).o | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')
endif

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 300
FUZZ_TARGETS := $(or $(TARGETS),$(basename $(notdir $(wildcard tests/fuzz/*.c))))

fuzz:
	$(MAKE) fuzz-targets BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' FUZZ_MAIN= \
		CFLAGS='$(ASAN_FLAGS) -fsanitize=fuzzer-no-link' LDFLAGS=-fsanitize=fuzzer
	sh tests/support/fuzz.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzz-targets: $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%)

# Linters. FILES picks some; a file is checked again when it, or a header that it reads, changes.

LINT_FILES := $(or $(FILES),$(shell find src templates tests recipes .ci -type f 2>/dev/null))
LINT_C := $(filter %.c %.h,$(LINT_FILES))
LINT_SH := $(filter %.sh %.bash .ci/run .ci/setup .ci/deb .ci/dist .ci/npm,$(LINT_FILES))
TIDY_MARKS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter src/%.c,$(LINT_C)))
SHAPE_MARKS := $(patsubst %.c,$(BUILD)/shapes/%.ok,$(filter %.c,$(LINT_C)))

lint:
	$(MAKE) --keep-going lint-all

lint-all: lint-format lint-js lint-py lint-sh lint-shapes $(TIDY_MARKS)

lint-format:
	$(if $(LINT_C),clang-format --dry-run --Werror $(LINT_C))

lint-js:
	node .ci/lint.mjs $(filter %.js %.mjs %.cjs,$(LINT_FILES))

lint-py:
	$(if $(filter %.py,$(LINT_FILES)),node .ci/lint-python.mjs $(filter %.py,$(LINT_FILES)))

lint-sh:
	$(if $(LINT_SH),shellcheck --severity=warning $(LINT_SH))

lint-shapes: $(SHAPE_MARKS)

$(BUILD)/shapes/%.ok: %.c .ci/shapes.mjs
	mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	node .ci/shapes.mjs $< -- $(COMPILE_FLAGS)
	touch $@

$(BUILD)/tidy/%.ok: %.c .clang-tidy
	mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	clang-tidy --quiet $< -- $(COMPILE_FLAGS) -fno-caret-diagnostics
	touch $@

format:
	clang-format -i $(LINT_C)

-include $(patsubst %.c,$(BUILD)/%.d,$(SOURCES) $(UNIT_SOURCES) $(wildcard tests/support/*.c)) \
	$(TIDY_MARKS:.ok=.d) $(SHAPE_MARKS:.ok=.d)
endif
