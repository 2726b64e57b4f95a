# make web        the whole calculator as one page, build/roofcalc.html; installs missing packages
# make web-test   the page's tests, in Chromium
# make web-lint   its types and linter
# make web-bench  its speed against the targets

WASM_CC ?= clang --target=wasm32-wasi
WASM_AR ?= ar
# Other people's sources are fetched and compiled once for each recipe, outside the checkout.
WEB_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/roofcalc
WEB_LIBRARIES := $(WEB_CACHE)/wasm-$(firstword $(shell cksum < web/wasm/libraries.mk))
WEB_OBJECTS := $(patsubst %.c,$(BUILD)/wasm/%.o,$(LIB_SOURCES) web/wasm/entry.c)
WEB_EXAMPLES := $(addprefix examples/,kernels.csv ptxas.log transpose.ptx transpose.cu devicequery.txt timings.csv \
	transpose_tiled.ncu.txt transpose_padded.ncu.txt transpose_tiled.source.csv launches.csv probe-h100.csv) \
	$(wildcard examples/tuning/*.csv examples/timeline/*.csv examples/worksheet/*.csv examples/timeline/*.gz)

.PHONY: web web-test web-lint web-bench

web:
	@sh .ci/packages install $(PACKAGE_GROUPS) web
	@$(MAKE) -s -j$(JOBS) $(BUILD)/roofcalc.html
	@echo "Open $(BUILD)/roofcalc.html in a browser." >&2

# The lock lets several checkouts share the cache.
$(WEB_LIBRARIES)/libraries.a:
	@mkdir -p $(@D)
	@echo "Fetching and compiling the libraries that the page needs, once, in $(@D)" >&2
	@test -f $@ || flock $(@D) $(MAKE) -s -C $(@D) -f $(abspath web/wasm/libraries.mk) \
		HERE=$(abspath web/wasm) WASM_CC='$(WASM_CC)' AR='$(WASM_AR)'

# -Wconversion is left to the native build: sizes are 32 bits here, and inputs are limited to fit.
$(BUILD)/wasm/%.o: %.c | $(WEB_LIBRARIES)/libraries.a $(EMBEDDED)
	@mkdir -p $(@D)
	$(say) $(WASM_CC) $(LANGUAGE) -Os -Werror=implicit-function-declaration $(PUBLIC_INCLUDES) -iquote libroof \
		-iquote $(BUILD)/embedded -isystem $(WEB_LIBRARIES)/include -MMD -MP -c $< -o $@

# The stack comes first, so that overflowing it traps.
$(BUILD)/roofcalc.wasm: $(WEB_OBJECTS) $(WEB_LIBRARIES)/libraries.a
	$(say) $(WASM_CC) -mexec-model=reactor $(WEB_OBJECTS) -Wl,--whole-archive $(WEB_LIBRARIES)/libraries.a \
		-Wl,--no-whole-archive,--export-table,--strip-all,--stack-first,-z,stack-size=8388608,--fatal-warnings -o $@

$(BUILD)/roofcalc.html: web/bundle.py $(BUILD)/roofcalc.wasm $(WEB_EXAMPLES) \
		$(wildcard web/page.html web/*.css web/src/*.js libroof/*/*.css libroof/*/*.js)
	$(say) $(PYTHON) web/bundle.py $(BUILD)/roofcalc.wasm $(WEB_EXAMPLES) > $@

tidy/web/%: LANGUAGE += --target=wasm32-wasi

web-test: web $(BUILD)/roofcalc python
	@ROOFCALC=$(abspath $(BUILD))/roofcalc PYTHONPATH=tests:$(BUILD)/python $(PYTHON) -B -m unittest discover -s tests/web

web-bench: web
	@PYTHONPATH=tests $(PYTHON) -B tests/bench/bench_page.py $(BUILD)/roofcalc.html

web-lint:
	tsc -p web
	npx --yes @biomejs/biome@1.9.4 lint --error-on-warnings --config-path web web libroof/report libroof/worksheet
	mypy --strict --cache-dir $(BUILD)/mypy-web web/bundle.py tests/bench/bench_page.py tests/browser.py
	shellcheck web/wasm/fetch.sh

-include $(WEB_OBJECTS:.o=.d)
