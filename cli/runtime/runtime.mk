# The stand-in CUDA runtime of dry-run. It runs inside users' programs, so it takes no sanitizer.
# find_stand_in() in cli/host/program.c lists the places where it is looked for.

RUNTIME_SOURCES := $(wildcard cli/runtime/*.c)
RUNTIME := $(BUILD)/roofcalc-runtime/stand-in.so
runtime_folder = $(DESTDIR)$(BINDIR)/../lib/roofcalc

$(RUNTIME): $(RUNTIME_SOURCES) $(wildcard cli/runtime/*.h) cli/runtime/versions.map libroof/dryrun/protocol.h
	@mkdir -p $(@D)
	$(say) $(CC) $(LANGUAGE) $(WARNINGS) -Wno-missing-prototypes $(if $(STRICT),-Werror) $(CPPFLAGS) $(CFLAGS) \
		-D_GNU_SOURCE -iquote libroof -fPIC -fvisibility=hidden -shared $(LDFLAGS) \
		-Wl,--version-script=cli/runtime/versions.map $(RUNTIME_SOURCES) -pthread -ldl -o $@

$(BUILD)/roofcalc: | $(RUNTIME)
tidy/cli/runtime/%: LANGUAGE += -D_GNU_SOURCE

.PHONY: install-runtime uninstall-runtime
install: install-runtime
uninstall: uninstall-runtime

install-runtime: $(RUNTIME)
	install -d '$(DESTDIR)$(BINDIR)' '$(runtime_folder)'
	install -m 644 $(RUNTIME) '$(runtime_folder)'

uninstall-runtime:
	rm -f '$(runtime_folder)/$(notdir $(RUNTIME))'
	[ ! -d '$(runtime_folder)' ] || rmdir '$(runtime_folder)'
