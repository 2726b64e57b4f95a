# make            roofcalc and libroof, static and shared, in build/
# make demo       the main job; installs missing packages with apt
# make test       the tests (ONLY=word or SKIP=word picks some, UPDATE=1 rewrites transcripts); installs likewise
# make install    honours PREFIX and DESTDIR, as does make uninstall
# make dist       a source tarball in build/
# make bench      speed and memory against their targets (ONLY=word)
# make fuzz       each parser under libFuzzer for FUZZ_SECONDS (ONLY=word); needs clang
# make lint       clang-format and clang-tidy (FILES=... picks some); make format applies the first
# make probe      the CUDA program that measures a GPU's ceilings; needs nvcc
#
# STRICT=1 makes warnings errors. SANITIZE=address,undefined or SANITIZE=thread needs a BUILD folder
# of its own. local.mk may hold your settings.

-include local.mk

VERSION := $(shell sed -n 's/.*ROOF_VERSION "\(.*\)"/\1/p' libroof/include/roof/core.h)
SONAME := libroof.so.$(firstword $(subst ., ,$(VERSION)))

BUILD ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
CFLAGS ?= -O2 -g
PYTHON ?= python3
NVCC ?= nvcc
PROBE_LIBS ?= -lcublasLt
CUDA_HOME ?= /usr/local/cuda
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 10

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla -Wundef -Wcast-qual \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers
# No fused multiply-add, so that every machine rounds alike.
LANGUAGE := -std=c11 -D_XOPEN_SOURCE=700 -ffp-contract=off
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
ALL_CFLAGS = $(LANGUAGE) $(WARNINGS) $(if $(STRICT),-Werror) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(SANITIZERS) $(CFLAGS) $(LDFLAGS)

# GSL=0 or SQLITE=0 puts a file of libroof/absent/ in place of those that use that library.
with_gsl := $(filter-out 0,$(or $(GSL),1))
with_sqlite := $(filter-out 0,$(or $(SQLITE),1))
LEFT_OUT := $(if $(with_gsl),%/absent/gsl.c,%/calibrate/fit.c %/calibrate/start.c %/worksheet/dice.c) \
	$(if $(with_sqlite),%/absent/sqlite.c,%/read/database.c libroof/timeline/read/export%)
PACKAGES := yaml-0.1 $(if $(with_gsl),gsl) $(if $(with_sqlite),sqlite3) yajl zlib libzstd liblz4
PACKAGE_GROUPS := build $(if $(with_gsl),gsl) $(if $(with_sqlite),sqlite)

PUBLIC_INCLUDES := -Ilibroof/include
LIB_INCLUDES := $(PUBLIC_INCLUDES) -iquote libroof -iquote $(BUILD)/embedded \
	$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null)
CLI_INCLUDES := $(PUBLIC_INCLUDES) -iquote cli
TEST_INCLUDES := $(LIB_INCLUDES) -iquote tests -isystem $(CUDA_HOME)/include
LIBS := $(shell pkg-config --libs $(PACKAGES) 2>/dev/null) -lsupc++ -lm
# Loading shared libraries takes longer than an answer, so roofcalc takes their archives where
# the system has them all. ARCHIVES= links them dynamically, as a distribution may prefer.
archive_names := yaml $(if $(with_gsl),gsl gslcblas) $(if $(with_sqlite),sqlite3) yajl_s z zstd lz4
found_archives := $(foreach l,$(archive_names),$(shell $(CC) -print-file-name=lib$l.a))
ARCHIVES ?= $(if $(filter-out /%,$(found_archives)),,$(found_archives))
CLI_LIBS := $(if $(ARCHIVES),$(ARCHIVES) -lsupc++ -lm -ldl,$(LIBS))

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
programs = $(patsubst tests/%.c,$(BUILD)/%,$(foreach f,$(wildcard $(1)),$(if $(findstring $(or $(ONLY),.c),$f),$f)))

SOURCES := libroof devices cli $(wildcard python pyproject.toml web) tests docs examples .ci .clang-format .clang-tidy Makefile README.md
HEADERS := $(wildcard libroof/include/roof/*.h)
DEVICES := $(sort $(wildcard devices/*/*.yaml))
ASSETS := $(patsubst libroof/%,$(BUILD)/embedded/%.inc,$(wildcard libroof/*/*.css libroof/*/*.js))
EMBEDDED := $(ASSETS) $(if $(DEVICES),$(BUILD)/embedded/catalogue.inc)
LIB_SOURCES := $(filter-out $(LEFT_OUT),$(sort $(wildcard libroof/*/*.c libroof/*/*/*.c)))
LIB_OBJECTS := $(call objects,$(LIB_SOURCES))
CLI_OBJECTS := $(call objects,$(sort $(filter-out cli/runtime/%,$(wildcard cli/*.c cli/*/*.c))))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
UNIT_TESTS := $(call programs,tests/unit/test_*.c)
BENCHMARKS := $(call programs,tests/bench/bench_*.c)
FUZZERS := $(call programs,tests/fuzz/fuzz_*.c)

.PHONY: all demo test run-tests install uninstall dist bench benchmarks fuzz run-fuzzers replay lint format probe clean packages
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/roofcalc $(BUILD)/libroof.a $(BUILD)/libroof.so

packages:
	@sh .ci/packages check $(PACKAGE_GROUPS)

# Library and command line

$(BUILD)/embedded/catalogue.inc: devices/embed.sh $(DEVICES) $(sort $(dir $(DEVICES)))
	@mkdir -p $(@D)
	@sh devices/embed.sh $(DEVICES) > $@

$(BUILD)/embedded/%.inc: libroof/%
	@mkdir -p $(@D)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' > $@

$(BUILD)/obj/libroof/%.o: INCLUDES = $(LIB_INCLUDES) -fPIC -fvisibility=hidden -fno-semantic-interposition
$(BUILD)/obj/cli/%.o: INCLUDES = $(CLI_INCLUDES) -fPIC
# cmocka gives every test a state, which few use.
$(BUILD)/obj/tests/%.o: INCLUDES = $(TEST_INCLUDES) -Wno-unused-parameter
# Unit tests spend their time in the library, so optimising them would only slow the build.
$(BUILD)/obj/tests/unit/%.o: override CFLAGS += -O0
# Packing the result's fields into vectors takes more instructions than storing each.
$(BUILD)/obj/libroof/occupancy/compute.o: override CFLAGS += -fno-tree-slp-vectorize
# The peer is a header, which is at its best inlined at -O3.
$(BUILD)/obj/tests/bench/bench_occupancy.o: override CFLAGS += -O3
$(BUILD)/obj/%.o: %.c | packages $(EMBEDDED)
	@mkdir -p $(@D)
	$(say) $(CC) $(ALL_CFLAGS) $(INCLUDES) -MMD -MP -c $< -o $@

# Changes when the list does, so that the libraries are made again without what has left it.
$(BUILD)/sources: packages
	@mkdir -p $(@D)
	@echo '$(LIB_SOURCES)' | cmp -s - $@ || echo '$(LIB_SOURCES)' > $@

$(BUILD)/libroof.a: $(LIB_OBJECTS) $(BUILD)/sources
	@rm -f $@
	$(say) $(AR) qcs $@ $(LIB_OBJECTS)

$(BUILD)/$(SONAME): $(LIB_OBJECTS) $(BUILD)/sources libroof/libroof.map
	$(say) $(LINK) -shared -Wl,-soname,$(SONAME),--version-script=libroof/libroof.map $(LIB_OBJECTS) $(LIBS) -o $@

$(BUILD)/libroof.so: $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

$(BUILD)/roofcalc: $(CLI_OBJECTS) $(BUILD)/libroof.a
	$(say) $(LINK) $^ $(CLI_LIBS) -o $@

demo:
	@sh .ci/packages install $(PACKAGE_GROUPS)
	@$(MAKE) -s -j$(JOBS) $(BUILD)/roofcalc
	$(BUILD)/roofcalc --device a100 --flops 2e9 --bytes 8e9

probe: $(BUILD)/roofprobe

$(BUILD)/roofprobe: $(wildcard devices/probe/*)
	@mkdir -p $(@D)
	$(NVCC) -O3 -std=c++17 -arch=native $(NVCCFLAGS) $(filter %.cu,$^) $(PROBE_LIBS) -o $@

# Tests

# The tests' own malloc and friends can fail on demand; see tests/support/robust.c.
$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(SUPPORT_OBJECTS) $(BUILD)/libroof.a
	@mkdir -p $(@D)
	$(say) $(LINK) $^ -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc -lcmocka $(LIBS) -o $@

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(call objects,tests/bench/bench.c) $(BUILD)/libroof.a
	@mkdir -p $(@D)
	$(say) $(LINK) $^ $(LIBS) -o $@

$(BUILD)/bench/empty: tests/bench/empty.c
	@mkdir -p $(@D)
	$(say) $(LINK) $< -o $@

$(BUILD)/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $(call objects,tests/fuzz/fuzz.c) $(BUILD)/libroof.a
	@mkdir -p $(@D)
	$(say) $(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

LOCALES := $(BUILD)/locales/de_DE.UTF-8 $(BUILD)/locales/tr_TR.UTF-8
$(BUILD)/locales/%.UTF-8:
	@mkdir -p $(@D)
	$(say) localedef -i $* -f UTF-8 $@

test:
	@sh .ci/packages install $(PACKAGE_GROUPS) test
	@$(MAKE) --no-print-directory -j$(JOBS) run-tests

run-tests: $(BUILD)/roofcalc $(UNIT_TESTS) $(LOCALES)
	@$(PYTHON) tests/run.py --build $(BUILD) --only '$(ONLY)' $(addprefix --skip=,$(SKIP)) $(if $(UPDATE),--update) $(UNIT_TESTS)

benchmarks: $(BUILD)/roofcalc $(BUILD)/bench/empty $(BENCHMARKS)

bench:
	@$(MAKE) -s -j$(JOBS) benchmarks
	@echo name,ours_ns,peer_ns,ratio
	@status=0; for b in $(BENCHMARKS); do $$b $(BUILD)/roofcalc || status=1; done; \
		$(PYTHON) -B tests/bench/bench_python.py $(BUILD)/python || status=1; \
		$(MAKE) -s web-bench || status=1; exit $$status

fuzz:
	@$(MAKE) --no-print-directory run-fuzzers BUILD=$(BUILD)/fuzzing CC='$(FUZZ_CC)' CFLAGS='-O1 -g' \
		SANITIZE=fuzzer-no-link,address,undefined,float-cast-overflow

run-fuzzers: $(FUZZERS)
	@sh tests/fuzz/run.sh $(FUZZ_SECONDS) $^

# Each fuzzer on its seeds alone, which needs no build of its own but does need clang.
replay: $(FUZZERS)
	@sh tests/fuzz/run.sh 0 $^

FILES ?= $(shell find $(wildcard $(SOURCES)) -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' -o -name '*.cpp')

lint: $(addprefix tidy/,$(filter %.c,$(FILES)))
	@clang-format --dry-run --Werror $(FILES)

# The analyser's own budget of 225,000 nodes a function takes ten times as long.
TIDY_NODES ?= 10000
TIDY_FLAGS = -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)

tidy/%: $(EMBEDDED)
	@out=$$(clang-tidy --quiet $* -- $(LANGUAGE) $(TEST_INCLUDES) $(CLI_INCLUDES) $(TIDY_FLAGS) 2>&1) \
		|| { echo "$$out"; exit 1; }

format:
	@clang-format -i $(FILES)

# Installing

bin := $(DESTDIR)$(BINDIR)
lib := $(DESTDIR)$(LIBDIR)
include := $(DESTDIR)$(INCLUDEDIR)/roof
man := $(DESTDIR)$(DATADIR)/man/man1
completions := $(DESTDIR)$(DATADIR)/bash-completion/completions

$(BUILD)/roofcalc.1: $(BUILD)/roofcalc
	$(say) $< help --man > $@

$(BUILD)/roofcalc.bash: $(BUILD)/roofcalc
	$(say) $< help --bash-completion > $@

# pkg-config takes a space in a path only after a backslash, which sed needs doubled.
space := $() $()
pc_path = $(subst $(space),\\$(space),$(subst &,\&,$(1)))

# yajl's archive has a name of its own.
STATIC_LIBS := $(if $(ARCHIVES),$(LIBS:-lyajl=-lyajl_s),$(LIBS))

# The installed libroof.a is a linker script, as glibc's libm.a is. It adds the libraries that 1.0
# did not need, so that link lines written for 1.0 still work.
install: all $(BUILD)/roofcalc.1 $(BUILD)/roofcalc.bash
	install -d '$(bin)' '$(lib)/pkgconfig' '$(include)' '$(man)' '$(completions)'
	install -m 755 $(BUILD)/roofcalc '$(bin)'
	install -m 644 $(HEADERS) '$(include)'
	install -m 644 $(BUILD)/$(SONAME) '$(lib)'
	install -m 644 $(BUILD)/libroof.a '$(lib)/libroof-objects.a'
	echo 'GROUP(libroof-objects.a AS_NEEDED($(filter -lyajl% -lz -lzstd -llz4,$(STATIC_LIBS))))' > '$(lib)/libroof.a'
	ln -sf $(SONAME) '$(lib)/libroof.so'
	sed -e 's|@LIBDIR@|$(call pc_path,$(LIBDIR))|; s|@INCLUDEDIR@|$(call pc_path,$(INCLUDEDIR))|' \
		-e 's|@VERSION@|$(VERSION)|; s|@LIBS@|$(STATIC_LIBS)|' \
		libroof/roof.pc.in > '$(lib)/pkgconfig/roof.pc'
	install -m 644 $(BUILD)/roofcalc.1 '$(man)'
	install -m 644 $(BUILD)/roofcalc.bash '$(completions)/roofcalc'

uninstall:
	rm -f '$(bin)/roofcalc' '$(man)/roofcalc.1' '$(completions)/roofcalc' \
		$(foreach f,libroof.a libroof-objects.a libroof.so $(SONAME) pkgconfig/roof.pc,'$(lib)/$f') \
		$(foreach f,$(notdir $(HEADERS)),'$(include)/$f')
	[ ! -d '$(include)' ] || rmdir '$(include)'

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/libroof-$(VERSION).tar.gz --transform 's,^,libroof-$(VERSION)/,' --sort=name \
		--owner=0 --group=0 --exclude=__pycache__ $(SOURCES)

# The interface as abidiff reads it; see docs/architecture.md.
$(BUILD)/libroof.abi: $(BUILD)/$(SONAME) tests/frozen/opaque.abignore
	abidw --suppressions tests/frozen/opaque.abignore --drop-undefined-syms --no-show-locs \
		--no-corpus-path --no-comp-dir-path --no-elf-needed --exported-interfaces-only --out-file $@ $<

clean:
	rm -rf $(BUILD)

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# One line a step; V=1 shows the commands.
say = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,echo '  $@' >&2;))

include $(wildcard cli/runtime/*.mk python/*.mk tests/fuzz/*.mk web/*.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
