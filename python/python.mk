# The Python package, put together in $(BUILD)/python/roofcalc, and its wheel.

PACKAGE := $(BUILD)/python/roofcalc
PACKAGE_FILES := $(patsubst python/roofcalc/%,$(PACKAGE)/%,$(wildcard python/roofcalc/*.py)) \
	$(addprefix $(PACKAGE)/,py.typed _commands.py _bridge.so)
BRIDGE_OBJECTS := $(call objects,$(wildcard python/*.c cli/host/*.c))

.PHONY: python wheel

$(BUILD)/obj/python/%.o: INCLUDES = $(CLI_INCLUDES) -fPIC

$(PACKAGE)/_bridge.so: $(BRIDGE_OBJECTS) $(BUILD)/libroof.a python/bridge.map
	@mkdir -p $(@D)
	$(say) $(LINK) -shared -Wl,--version-script=python/bridge.map,--wrap=cblas_xerbla,--strip-debug \
		$(filter-out %.map,$^) $(CLI_LIBS) -o $@

$(PACKAGE)/_commands.py: python/generate.py $(BUILD)/roofcalc
	@mkdir -p $(@D)
	$(say) $(BUILD)/roofcalc help --json | $(PYTHON) python/generate.py $(VERSION) > $@

$(PACKAGE)/%: python/roofcalc/%
	@mkdir -p $(@D)
	@cp $< $@

$(PACKAGE)/stand-in.so: $(RUNTIME)
	@mkdir -p $(@D)
	@cp $< $@

python: $(PACKAGE_FILES) $(if $(RUNTIME),$(PACKAGE)/stand-in.so)

# Python cannot load a library that was built with a sanitizer.
run-tests benchmarks: $(if $(SANITIZE),,python)

wheel:
	@sh .ci/packages install $(PACKAGE_GROUPS)
	@$(MAKE) -s -j$(JOBS) python
	@rm -f $(BUILD)/roofcalc-*.whl
	@$(PYTHON) -B python/pack.py $(BUILD)
