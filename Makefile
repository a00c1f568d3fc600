VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

LIBRARIES := glib-2.0 libcjson libwebsockets libpng libjpeg vpx libgit2 inih libcurl gmime-3.0
# -isystem keeps the libraries' own warnings out of ours.
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LDLIBS += $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm -pthread
COMPILE_FLAGS := -std=gnu11 -Wall -Wextra $(if $(CI),-Werror) -D_GNU_SOURCE \
	-DWT_VERSION='"$(VERSION)"' -Isrc $(LIBRARY_FLAGS)

SOURCES := $(sort $(shell find src -name '*.c'))
ASSETS := $(sort $(shell find src/inpage templates instructions -type f 2>/dev/null))
OBJECTS := $(filter-out %/main.o,$(SOURCES:%.c=$(BUILD)/%.o)) $(BUILD)/assets.o $(BUILD)/tables.o
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))

.PHONY: all test clean FORCE
.SECONDARY:

all: $(BUILD)/web-tester

$(BUILD)/web-tester: $(BUILD)/src/main.o $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: $(BUILD)/%.c
	$(CC) $(COMPILE_FLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/assets.c: src/base/embed.sh $(ASSETS)
	@mkdir -p $(@D)
	sh $^ >$@.new && mv $@.new $@

$(BUILD)/tables.c: FORCE
	@mkdir -p $(@D)
	@sh src/cmd/tables.sh $(SOURCES) >$@.new; cmp -s $@.new $@ || mv $@.new $@

test: all $(UNIT_TESTS)
	for test in $(UNIT_TESTS); do $$test || exit; done
	WEB_TESTER_BIN=$(abspath $(BUILD))/web-tester node --test tests/browser/*.test.mjs

clean:
	rm -rf $(BUILD)

-include $(SOURCES:%.c=$(BUILD)/%.d) $(UNIT_TESTS:=.d)
