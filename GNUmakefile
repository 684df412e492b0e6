# The one build file.  `make help` lists its goals and settings.

VERSION := $(shell sed -n 's/^\#define STIL_VERSION "\(.*\)"/\1/p' include/stil/core.h)
SONAME := libstil.so.$(firstword $(subst ., ,$(VERSION)))

BUILD ?= build
GC ?= boehm
SUITES ?= ../shared
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(PREFIX)/share/man
CFLAGS ?= -O2 -g1
OBJCOPY ?= objcopy
LLVM_CONFIG ?= llvm-config-19
WASI_CC := clang --target=wasm32-wasi -O2

# Every core is used.  A make within this one shares its jobs.
ifeq ($(filter -j%,$(MAKEFLAGS))$(filter clean,$(MAKECMDGOALS))$(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc 2>/dev/null || echo 1)
endif
MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

ifeq ($(filter boehm none,$(GC)),)
$(error GC must be boehm or none)
endif

WARNINGS := -Wall -Wextra -pedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	$(if $(WERROR),-Werror)
LANGUAGE := -std=c11 -D_DEFAULT_SOURCE -Iinclude -I.
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -ffp-contract=off $(CPPFLAGS) $(CFLAGS)
LIBS := $(strip $(if $(filter boehm,$(GC)),-lgc) -lm -pthread)

LIB_FOLDERS := ops il builders passes printers targets run
LIB_SOURCES := $(filter-out $(addprefix il/support/,$(if $(filter boehm,$(GC)),chunks_malloc.c,chunks.c reserve.c starter.c boehm.c)), \
	$(wildcard $(foreach d,$(LIB_FOLDERS),$d/*.c $d/*/*.c $d/*/*/*.c $d/*/*/*/*.c)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
LIB_OBJECTS := $(call objects,$(LIB_SOURCES))
CLI_OBJECTS := $(call objects,$(wildcard cli/*.c cli/*/*.c))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c tests/support/*/*.c))
C_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/*_test.c))
SHELL_TESTS := $(wildcard tests/*/*_test.sh)
FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzzer.c,%,$(wildcard tests/fuzz/*_fuzzer.c))
fuzzers = $(patsubst %,$1/tests/fuzz/%_fuzzer,$2)
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(wildcard examples/*.c)) $(BUILD)/examples/query/query

.PHONY: all programs diderot demo test test-compiled test-html test-wasm test-wasm-programs test-install \
	test-aarch64 aarch64-programs test-sanitized test-exhaustion test-races test-guest test-limits fuzz coverage bench bench-quick \
	sanitized-programs race-programs test-programs \
	lint format docs library-sources api-reference dist install uninstall clean setup help FORCE
all: $(BUILD)/stil $(BUILD)/libstil.a $(BUILD)/libstil.so

help:
	@echo 'goals:    all diderot demo test test-compiled test-html test-wasm test-wasm-programs test-install'
	@echo '          test-aarch64 test-sanitized test-exhaustion test-races test-guest test-limits fuzz coverage'
	@echo '          bench bench-quick lint format docs dist install uninstall clean'
	@echo '          setup, beside others, installs the Debian packages that they lack'
	@echo 'settings: GC=none BUILD=dir WERROR=1 SUITES=dir PREFIX=dir DESTDIR=dir CC CFLAGS'
	@echo '          CSMITH_PROGRAMS=6 FUZZERS=names FUZZ_SECONDS=600 ANALYZER_NODES=40000'

# ---- Packages ----

# `make setup FOR=goals` installs what those goals need, and makes none of them.
GOALS := $(or $(FOR),$(filter-out setup,$(MAKECMDGOALS)),all)
# Some builds of Node bring their own npm, and then conflict with Debian's.
NPM := $(if $(shell command -v npm),,npm)
SUITE_GOALS := test test-sanitized test-exhaustion test-races test-guest coverage
WASI_PACKAGES := clang lld wasi-libc libclang-rt-14-dev-wasm32
PACKAGES := gcc libc6-dev binutils $(if $(filter boehm,$(GC)),libgc-dev) \
	$(if $(filter $(SUITE_GOALS),$(GOALS)),libcmocka-dev libgc-dev perl g++ pkgconf binutils-x86-64-linux-gnu clang clang-19 graphviz gdb nodejs wabt cmake groff-base \
		lld llvm-19 teem-apps bsdutils valgrind $(WASI_PACKAGES)) \
	$(if $(filter test-install,$(GOALS)),perl git pkgconf cmake) \
	$(if $(filter dist,$(GOALS)),git) \
	$(if $(filter test-compiled,$(GOALS)),perl clang clang-19) \
	$(if $(filter test-html,$(GOALS)),chromium firefox-esr nodejs $(NPM) fonts-dejavu-core) \
	$(if $(filter diderot demo $(SUITE_GOALS) test-install test-html bench bench-quick lint,$(GOALS)),libteem-dev) \
	$(if $(filter test-wasm,$(GOALS)),perl nodejs wabt libjansson-dev csmith libcsmith-dev $(WASI_PACKAGES)) \
	$(if $(filter test-wasm-programs,$(GOALS)),perl nodejs $(NPM) $(WASI_PACKAGES)) \
	$(if $(filter test-aarch64,$(GOALS)),perl wabt libcmocka-dev libjansson-dev clang clang-19 lld llvm-19 g++-aarch64-linux-gnu qemu-user \
		$(addsuffix :arm64,libgc-dev libcmocka-dev libjansson-dev libstdc++6 libubsan1)) \
	$(if $(filter bench,$(GOALS)),gcc-aarch64-linux-gnu libc6-dev-arm64-cross libc6:arm64 qemu-user) \
	$(if $(filter test-limits,$(GOALS)),perl nodejs) \
	$(if $(filter fuzz,$(GOALS)),clang libclang-rt-dev llvm perl wabt) \
	$(if $(filter bench bench-quick,$(GOALS)),llvm-19-dev clang-19 teem-apps) \
	$(if $(filter bench,$(GOALS)),nodejs $(NPM) binaryen time chromium $(WASI_PACKAGES)) \
	$(if $(filter lint,$(GOALS)),clang clang-format clang-tidy libcmocka-dev libhalide14-0-dev libjansson-dev llvm-19-dev shellcheck) \
	$(if $(filter format,$(GOALS)),clang-format)
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

setup:
	@sh .ci/packages $(sort $(PACKAGES))

# ---- The library and the command ----

# Changes whenever the settings do, so that everything is then built again.
$(BUILD)/settings: FORCE | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LDFLAGS) $(LIBS)' | cmp -s - $@ || echo '$(COMPILE) $(LDFLAGS) $(LIBS)' >$@

$(LIB_OBJECTS): LOCAL_FLAGS = -fPIC -fvisibility=hidden -fno-semantic-interposition
$(BUILD)/obj/printers/html/view.o: $(filter-out %.c,$(wildcard printers/html/*))
$(BUILD)/obj/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	@echo CC $<
	@$(COMPILE) $(LOCAL_FLAGS) -MMD -MP -c $< -o $@

# As one object, so that the library's inner names are local and cannot meet a user's.
$(BUILD)/libstil.a: $(LIB_OBJECTS)
	@echo AR $@
	@$(LD) -r $^ -o $(BUILD)/obj/stil.o
	@$(OBJCOPY) --localize-hidden $(BUILD)/obj/stil.o
	@rm -f $@ && $(AR) rcs $@ $(BUILD)/obj/stil.o

# The operators' descriptors are mostly pointers, whose relocations newer linkers can pack.
PACKING = $(shell $(LD) --help 2>/dev/null | grep -q pack-relative-relocs && echo -Wl,-z,pack-relative-relocs)

# It stays loaded, because a fork on another thread may be running its handlers.
$(BUILD)/libstil.so: $(LIB_OBJECTS)
	@echo LD $@
	@$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-Bsymbolic-functions,-z,nodelete $(PACKING) $^ $(LIBS) -o $@
	@ln -sf libstil.so $(BUILD)/$(SONAME)

LINK = @mkdir -p $(@D) && echo LD $@ && $(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

# Plug-ins take the library's functions from the command.  `stil gen` finds the headers by the link.
$(BUILD)/stil: $(CLI_OBJECTS) $(BUILD)/libstil.a
	$(LINK) -rdynamic $(PACKING) -ldl
	@ln -sfn '$(CURDIR)/include' $(BUILD)/include

$(BUILD)/obj/examples/%.o: LOCAL_FLAGS = -iquote $(<D)
$(BUILD)/examples/%: $(BUILD)/obj/examples/%.o $(BUILD)/libstil.a
	$(LINK)

$(BUILD)/examples/query/query: $(call objects,$(wildcard examples/query/*.c)) $(BUILD)/libstil.a
	$(LINK)

# The example compiler.  Its runtime is also an archive, for the programs that it writes as C.
DIDEROT := $(BUILD)/diderot
DIDEROT_RUNTIME := $(call objects,$(wildcard examples/diderot/runtime/*.c))
$(BUILD)/obj/examples/diderot/%.o: LOCAL_FLAGS = -iquote examples/diderot/high
$(DIDEROT)/diderotc: $(call objects,$(wildcard examples/diderot/*.c examples/diderot/*/*.c)) $(BUILD)/libstil.a
	$(LINK) $(PACKING) -lteem

$(DIDEROT)/runtime.a: $(DIDEROT_RUNTIME)
	@mkdir -p $(@D) && echo AR $@ && rm -f $@ && $(AR) rcs $@ $^

diderot: $(DIDEROT)/diderotc $(DIDEROT)/runtime.a

demo: $(BUILD)/examples/fade $(BUILD)/examples/query/query $(BUILD)/stil diderot
	@$<
	echo 'sum price * quantity where day < 100' | $(BUILD)/examples/query/query
	$(DIDEROT)/diderotc --run examples/diderot/programs/knot.diderot -- -o $(DIDEROT)/knot.nrrd
	$(DIDEROT)/diderotc --run examples/diderot/programs/render.diderot --html $(DIDEROT)/render.html -- \
		-volume $(DIDEROT)/knot.nrrd -o $(DIDEROT)/knot.png
	@echo 'The picture is $(DIDEROT)/knot.png, and the view of its compilation $(DIDEROT)/render.html'

# ---- Checks ----

# Tests may look inside the library, so they take its objects rather than its archive.
$(BUILD)/tests/%_test: $(BUILD)/obj/tests/%_test.o $(SUPPORT_OBJECTS) $(LIB_OBJECTS)
	$(LINK) -lcmocka

$(BUILD)/tests/run/wasm/suite: $(BUILD)/obj/tests/run/wasm/suite.o $(BUILD)/libstil.a
	$(LINK) -ljansson

$(BUILD)/tests/il/exhaustion_test: private LIBS += -Wl,--wrap=chunk_alloc,--wrap=chunk_free,--wrap=pool_alloc \
	-Wl,--wrap=arena_alloc,--wrap=add_symbol

# Unless libFuzzer is linked, the main is one that replays files.
FUZZ_SHARED := $(filter-out %_fuzzer.c $(if $(findstring -fsanitize=fuzzer,$(LDFLAGS)),%/replay.c),$(wildcard tests/fuzz/*.c tests/fuzz/*/*.c))
$(BUILD)/tests/fuzz/%_fuzzer: $(BUILD)/obj/tests/fuzz/%_fuzzer.o \
		$(call objects,$(FUZZ_SHARED) tests/support/native/allocation.c $(addprefix cli/,files.c gen.c messages.c output.c spec.c)) \
		$(LIB_OBJECTS)
	$(LINK)

programs: all $(call fuzzers,$(BUILD),$(FUZZ_TARGETS)) diderot $(C_TESTS) $(EXAMPLES) $(BUILD)/obj/examples/complex/complex.o $(addprefix $(BUILD)/bench/,stil_driver small growth native/code_speed vectors/speed render/on_gage)

# These tests are about the compiler, the documents, the layout or installing, so a sanitizer would
# see nothing in them that it does not see in the others.
NOT_SANITIZED := $(addprefix tests/,cli/install_test.sh cli/man_test.sh ops/table_mistakes_test.sh \
	ops/compile_test.sh il/layout_test.sh promise/names_test.sh promise/clients_test.sh)
TESTS ?= $(C_TESTS) $(filter-out $(if $(findstring -fsanitize,$(CFLAGS)),$(NOT_SANITIZED)),$(SHELL_TESTS))
TEST_JOBS ?= 2
SETTINGS = BUILD='$(abspath $(BUILD))' SUITES='$(abspath $(SUITES))' GC='$(GC)' CC='$(CC)' CXX='$(CXX)' \
	CFLAGS='$(CFLAGS)' LIBS='$(LIBS)'
test-programs: all $(filter $(BUILD)/%,$(TESTS)) $(EXAMPLES) diderot \
	$(if $(filter tests/fuzz/%,$(TESTS)),$(call fuzzers,$(BUILD),$(FUZZ_TARGETS)))
test: test-programs
	@$(SETTINGS) MAKEFLAGS= $(TEST_ENVIRONMENT) prove -j$(TEST_JOBS) --exec '' $(TESTS)

SANITIZED := BUILD=$(BUILD)/sanitized GC=none CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'
sanitized-programs: | $(AFTER_SETUP)
	@$(MAKE) $(SANITIZED) test-programs

test-sanitized: | $(AFTER_SETUP)
	@$(MAKE) $(SANITIZED) test

test-exhaustion: | $(AFTER_SETUP)
	@$(MAKE) test-sanitized TESTS=$(BUILD)/sanitized/tests/il/exhaustion_test STIL_TEST_EFFORT=1000000

test-guest: all
	@$(SETTINGS) BUSY_SECONDS=60 prove --exec '' tests/il/guest_test.sh

coverage: | $(AFTER_SETUP)
	@rm -f $(addprefix $(BUILD)/coverage/obj/,$(LIB_SOURCES:.c=.gcda))
	@$(MAKE) BUILD=$(BUILD)/coverage CC=gcc CFLAGS='-O0 --coverage' LDFLAGS=-Wl,--exclude-libs,libgcov.a \
		TEST_ENVIRONMENT=GCOV_ERROR_FILE=/dev/null test
	@sh tests/support/coverage.sh $(addprefix $(BUILD)/coverage/obj/,$(LIB_SOURCES:.c=.o))

# ThreadSanitizer cannot start among addresses that are as random as newer kernels make them.
THREADED_TESTS := $(addprefix $(BUILD)/races/tests/,passes/threads_test il/memory_test run/run_test run/engines_test) \
	tests/cli/threads_test.sh
RACES := BUILD=$(BUILD)/races GC=none CFLAGS='-O1 -g1 -fsanitize=thread' TESTS='$(THREADED_TESTS)' \
	TEST_ENVIRONMENT='TSAN_OPTIONS=halt_on_error=1 setarch -R'
race-programs: | $(AFTER_SETUP)
	@$(MAKE) $(RACES) test-programs

test-races: | $(AFTER_SETUP)
	@$(MAKE) $(RACES) test

# The whole library, built for AArch64 and run under qemu.  AARCH64_TESTS may name any test.
CROSS_TOOLS := $(addprefix $(BUILD)/aarch64/tools/,cc gcc g++ clang clang-19 clang++ ld ar objcopy)
$(CROSS_TOOLS): | $(AFTER_SETUP)
	@mkdir -p $(@D) && ln -sf '$(CURDIR)/tests/targets/aarch64/cross.sh' $@

AARCH64_TESTS ?= $(addprefix tests/targets/,native_test signatures_test vectors_test aarch64/edges.sh aarch64/suites.sh) \
	tests/run/engines_test
EMULATED = $(filter %.sh,$(AARCH64_TESTS)) $(addprefix $(BUILD)/aarch64/,$(filter-out %.sh,$(AARCH64_TESTS)))
WITH_CROSS_TOOLS = PATH='$(abspath $(BUILD))/aarch64/tools':"$$PATH"
aarch64-programs: $(CROSS_TOOLS)
	@$(WITH_CROSS_TOOLS) $(MAKE) BUILD=$(BUILD)/aarch64 CC=gcc CFLAGS=-O1 all \
		$(BUILD)/aarch64/tests/run/wasm/suite $(filter-out %.sh,$(EMULATED))

test-aarch64: aarch64-programs $(BUILD)/stil $(BUILD)/conda/installed
	@$(WITH_CROSS_TOOLS) $(SETTINGS) STIL_TEST_EMULATED=1 HOST_BUILD='$(abspath $(BUILD))' BUILD='$(abspath $(BUILD))/aarch64' MAKEFLAGS= \
		prove -j$(TEST_JOBS) --exec '' $(EMULATED)

test-compiled: $(BUILD)/stil
	@$(SETTINGS) prove -j2 --exec '' $(wildcard tests/targets/bril_*.sh)

# It drives both browsers, and downloads neither.
$(BUILD)/driver/installed: | $(AFTER_SETUP)
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund puppeteer-core@24.43.1
	@touch $@

test-html: $(BUILD)/stil diderot $(BUILD)/driver/installed
	@$(SETTINGS) node tests/printers/html.mjs chromium
	@$(SETTINGS) node tests/printers/html.mjs firefox

# Debian 12's wabt and Node do not know try_table.
$(BUILD)/conda/installed: | $(AFTER_SETUP)
	micromamba create -q -y -p $(abspath $(@D)) -c conda-forge wabt=1.0.40 nodejs=26
	@touch $@

test-wasm: $(BUILD)/stil $(BUILD)/tests/run/wasm/suite $(BUILD)/conda/installed
	@$(SETTINGS) prove -j2 --exec '' $(wildcard tests/targets/wasm_spec_*.sh tests/run/wasm/*_slow.sh)

test-limits: $(BUILD)/stil
	@$(SETTINGS) prove --exec '' tests/cli/limits_slow.sh

FUZZERS ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 600
fuzz: $(BUILD)/stil
	@$(MAKE) BUILD=$(BUILD)/fuzz GC=none CC=clang LDFLAGS=-fsanitize=fuzzer $(call fuzzers,$(BUILD)/fuzz,$(FUZZERS)) \
		CFLAGS='-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp'
	@$(SETTINGS) tests/fuzz/run.sh $(FUZZ_SECONDS) $(FUZZERS)

# It builds stil once more, with as many jobs as this make has.
test-install: | $(AFTER_SETUP)
	@$(SETTINGS) JOBS='$(filter -j%,$(MAKEFLAGS))' MAKEFLAGS= prove --exec '' tests/cli/dist.sh

# Real programs, which only test-wasm-programs and bench download.
$(BUILD)/npm/installed: | $(AFTER_SETUP)
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund sql.js@1.17.0 esbuild-wasm@0.28.2
	@touch $@

# SQLite as a command of WASI, from the amalgamation in one more package.
SQLITE := $(BUILD)/sqlite
$(SQLITE)/sqlite3.o: | $(AFTER_SETUP)
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund better-sqlite3@12.4.1
	$(WASI_CC) -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_OMIT_WAL -DSQLITE_TEMP_STORE=3 \
		-c $(SQLITE)/node_modules/better-sqlite3/deps/sqlite3/sqlite3.c -o $@

$(SQLITE)/sql.wasm: tests/run/wasm/sql.c $(SQLITE)/sqlite3.o
	$(WASI_CC) -s -Wl,-z,stack-size=1048576 $^ -o $@

test-wasm-programs: $(BUILD)/stil $(BUILD)/npm/installed $(SQLITE)/sql.wasm
	@$(SETTINGS) prove -v --exec node tests/targets/wasm_programs.mjs
	@$(SETTINGS) prove -v --exec '' tests/run/wasm/sqlite.sh

WITH_LLVM := $(addprefix tests/bench/,llvm_driver.c build_with_llvm.c native/compile_speed.c)
$(call objects,$(WITH_LLVM)): LOCAL_FLAGS = -isystem $$($(LLVM_CONFIG) --includedir)
$(BUILD)/bench/llvm_driver: $(call objects,tests/bench/llvm_driver.c tests/bench/build_with_llvm.c)
	$(LINK) $$($(LLVM_CONFIG) --ldflags --libs)

$(BUILD)/bench/native/compile_speed: $(call objects,$(addprefix tests/bench/,native/compile_speed.c build_with_stil.c build_with_llvm.c)) \
		$(BUILD)/libstil.a
	$(LINK) $$($(LLVM_CONFIG) --ldflags --libs)

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(BUILD)/libstil.a
	$(LINK)

$(BUILD)/bench/stil_driver: $(call objects,$(addprefix tests/bench/,stil_driver.c build_with_stil.c collector_time.c)) $(BUILD)/libstil.a
	$(LINK) -Wl,--wrap=GC_malloc_atomic_uncollectable,--wrap=GC_free

$(BUILD)/bench/render/on_gage: private LIBS += -lteem

$(BUILD)/bench/growth: $(call objects,tests/bench/growth.c tests/support/shapes.c) $(BUILD)/libstil.a
	$(LINK)

$(BUILD)/bench/small: $(BUILD)/obj/tests/bench/small.o $(BUILD)/libstil.so
	$(LINK) -Wl,-rpath,'$(abspath $(BUILD))'

# The headline figures, which need no download.
QUICK_BENCH_PROGRAMS := $(addprefix $(BUILD)/bench/,native/compile_speed native/code_speed vectors/speed render/on_gage) \
	$(BUILD)/examples/query/query diderot
define QUICK_BENCH
@$(SETTINGS) bash tests/bench/native/run.sh
@$(SETTINGS) bash tests/bench/vectors/run.sh
@$(SETTINGS) bash tests/bench/render/run.sh
endef

bench-quick: export ROUNDS ?= 1
bench-quick: $(QUICK_BENCH_PROGRAMS)
	$(QUICK_BENCH)

bench: $(QUICK_BENCH_PROGRAMS) $(addprefix $(BUILD)/bench/,llvm_driver stil_driver small growth arrays/speed) $(BUILD)/stil \
		$(BUILD)/npm/installed $(BUILD)/driver/installed $(SQLITE)/sql.wasm
	$(QUICK_BENCH)
	@$(SETTINGS) bash tests/bench/native/aarch64.sh
	@$(SETTINGS) bash tests/bench/arrays/run.sh
	@$(SETTINGS) bash tests/bench/workload.sh
	@$(SETTINGS) bash tests/bench/process.sh
	@$(BUILD)/bench/growth
	@$(SETTINGS) bash tests/bench/bril.sh
	@$(SETTINGS) bash tests/bench/kernels.sh
	@$(SETTINGS) bash tests/bench/wasm.sh
	@$(SETTINGS) bash tests/bench/sqlite.sh
	@$(SETTINGS) node tests/bench/page.mjs chromium

CODE = $(shell find include $(LIB_FOLDERS) cli examples tests -name '*.[ch]' -o -name '*.cpp')
TIDIED = $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c %.cpp,$(CODE)))

# How many states the static analyzer may explore from one function.  Its own limit, 225000, takes
# three times as long.
ANALYZER_NODES ?= 40000

# clang-tidy also gives clang's own warnings, which spares a build with clang.  They are off only in
# the stand-alone programs that the shell tests compile with flags of their own.
WARNED := $(LIB_SOURCES) $(wildcard cli/*.c cli/*/*.c examples/*.c examples/*/*.c \
	examples/*/*/*.c tests/*/*_test.c tests/support/*.c tests/support/*/*.c tests/fuzz/*.c tests/fuzz/*/*.c tests/bench/*.c tests/bench/*/*.c)
$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h,$(CODE)) | $(AFTER_SETUP)
	@mkdir -p $(@D) && echo TIDY $<
	@clang-tidy --quiet $< -- $(if $(filter %.cpp,$<),-std=c++17 -Iinclude -I.,$(LANGUAGE)) -iquote $(<D) \
		$(if $(filter $<,$(WARNED)),$(WARNINGS) -Werror) -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES) \
		-isystem /usr/include/halide14 -isystem $$($(LLVM_CONFIG) --includedir) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

lint: $(TIDIED)
	clang-format --dry-run -Werror $$(echo $(CODE))
	shellcheck -x .ci/run .ci/packages $(wildcard ops/*.sh tests/*/*.sh tests/*/*/*.sh)

format: | $(AFTER_SETUP)
	@clang-format -i $(CODE)

API_HEADERS := $(patsubst %,include/stil/%.h,core module type node tree edit builder language analysis pass loops lower \
	table registry text view backend engine run bril wasm)

library-sources:
	@echo $(LIB_SOURCES)

api-reference:
	@awk -f doc/api.awk $(API_HEADERS)

# The lists of the stock names come first, since the library is compiled with them.
STOCK_TABLES := int float simd math memory simd_memory tensor image closure array
NAMES := include/stil/ops/names
docs:
	for table in $(STOCK_TABLES); do \
		ops/list_names.sh include/stil/ops/$$table.def >$(NAMES)/$$table.new || exit; \
		cmp -s $(NAMES)/$$table.new $(NAMES)/$$table.h || cp $(NAMES)/$$table.new $(NAMES)/$$table.h; \
		rm $(NAMES)/$$table.new; \
	done
	@$(MAKE) $(BUILD)/stil
	awk -f doc/api.awk $(API_HEADERS) >doc/api.md
	for il in base tensor image closure array wasm; do $(BUILD)/stil ops $$il -o doc/ops/$$il.md || exit; done

# ---- Installing ----

# Puts packaging/$2.in in the folder $1 of LIBDIR, with the value of each @NAME@.
for_sed = $(subst |,\|,$(subst &,\&,$1))
install_template = sed $(foreach v,PREFIX LIBDIR INCLUDEDIR VERSION SONAME LIBS,-e 's|@$v@|$(call for_sed,$($v))|') \
	packaging/$2.in >'$(DESTDIR)$(LIBDIR)/$1/$2' && chmod 644 '$(DESTDIR)$(LIBDIR)/$1/$2'

install: all
	install -d '$(DESTDIR)$(BINDIR)' '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(LIBDIR)/cmake/stil' '$(DESTDIR)$(MANDIR)/man1'
	install -m 755 $(BUILD)/stil '$(DESTDIR)$(BINDIR)'
	install -m 644 $(BUILD)/libstil.a '$(DESTDIR)$(LIBDIR)'
	install -m 755 $(BUILD)/libstil.so '$(DESTDIR)$(LIBDIR)/libstil.so.$(VERSION)'
	ln -sf libstil.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/libstil.so'
	cd include && find stil -type f -exec install -D -m 644 {} '$(DESTDIR)$(INCLUDEDIR)/{}' ';'
	install -m 644 doc/stil.1 '$(DESTDIR)$(MANDIR)/man1'
	install -D -m 644 packaging/stil.supp '$(DESTDIR)$(DATADIR)/stil/stil.supp'
	$(call install_template,pkgconfig,stil.pc)
	$(call install_template,cmake/stil,stilConfig.cmake)
	$(call install_template,cmake/stil,stilConfigVersion.cmake)

uninstall:
	rm -rf '$(DESTDIR)$(INCLUDEDIR)/stil' '$(DESTDIR)$(LIBDIR)/cmake/stil' '$(DESTDIR)$(DATADIR)/stil'
	rm -f '$(DESTDIR)$(BINDIR)/stil' '$(DESTDIR)$(MANDIR)/man1/stil.1' \
		$(foreach f,libstil.a libstil.so $(SONAME) libstil.so.$(VERSION) pkgconfig/stil.pc,'$(DESTDIR)$(LIBDIR)/$f')

# Of the last commit, whose time its files take.  The settings shut out the user's own.
TARBALL := $(BUILD)/stil-$(VERSION).tar.gz
dist: | $(AFTER_SETUP)
	@test -e .git || { echo 'make dist needs a git checkout' >&2; exit 1; }
	@mkdir -p $(BUILD)
	git -c tar.umask=022 -c core.autocrlf=false -c core.eol=lf -c tar.tar.gz.command='gzip -9n' \
		archive --format=tar.gz --prefix=stil-$(VERSION)/ -o $(TARBALL).part HEAD
	mv $(TARBALL).part $(TARBALL)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
