# The stand-in CUDA runtime of dry-run. It runs inside users' programs, so it takes no sanitizer.
# roofcalc looks for it in runtime/ beside itself, and in ../lib/roofcalc/.

RUNTIME_SOURCES := $(wildcard cli/runtime/*.c)
RUNTIME_NAMES := libcudart.so.12 libcudart.so.13 libcuda.so.1
RUNTIME := $(BUILD)/runtime/stand-in.so
runtime_folder = $(DESTDIR)$(BINDIR)/../lib/roofcalc

$(RUNTIME): $(RUNTIME_SOURCES) $(wildcard cli/runtime/*.h) cli/runtime/versions.map libroof/dryrun/protocol.h
	@mkdir -p $(@D)
	$(say) $(CC) $(LANGUAGE) $(WARNINGS) -Wno-missing-prototypes $(if $(STRICT),-Werror) $(CPPFLAGS) $(CFLAGS) \
		-D_GNU_SOURCE -iquote libroof -fPIC -fvisibility=hidden -shared $(LDFLAGS) \
		-Wl,--version-script=cli/runtime/versions.map $(RUNTIME_SOURCES) -pthread -ldl -o $@
	@for name in $(RUNTIME_NAMES); do ln -sf $(@F) $(@D)/$$name; done

$(BUILD)/roofcalc: | $(RUNTIME)
tidy/cli/runtime/%: LANGUAGE += -D_GNU_SOURCE

.PHONY: install-runtime uninstall-runtime
install: install-runtime
uninstall: uninstall-runtime

install-runtime: $(RUNTIME)
	install -d '$(DESTDIR)$(BINDIR)' '$(runtime_folder)'
	install -m 644 $(RUNTIME) '$(runtime_folder)'
	for name in $(RUNTIME_NAMES); do ln -sf $(notdir $(RUNTIME)) '$(runtime_folder)'/$$name; done

uninstall-runtime:
	rm -f $(foreach f,$(notdir $(RUNTIME)) $(RUNTIME_NAMES),'$(runtime_folder)/$f')
	[ ! -d '$(runtime_folder)' ] || rmdir '$(runtime_folder)'
