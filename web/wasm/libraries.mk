# The parts of libroof's dependencies that it calls, as libraries.a and include/ for WebAssembly.
# web.mk runs this in a cache folder, with HERE and WASM_CC set.

PACKAGES := libyaml gsl sqlite3 yajl zlib libzstd lz4 libiberty

libyaml := $(addprefix libyaml/src/,api reader scanner parser loader emitter writer dumper)
gsl := $(addprefix gsl/,cdf/tdistinv cdf/tdist cdf/gauss cdf/gaussinv fit/linear rng/rng rng/inline rng/taus sort/sortvec \
	randist/tdist randist/gauss err/error err/stream sys/infnan sys/fdiv sys/coerce complex/math complex/inline \
	$(addprefix specfunc/,gamma gamma_inc erfc expint beta log exp psi trig zeta elementary))
yajl := $(addprefix yajl/src/yajl,$(addprefix _,alloc buf encode gen lex parser tree)) yajl/src/yajl
zlib := $(addprefix zlib/,adler32 crc32 inffast inflate inftrees zutil)
libzstd := $(addprefix libzstd/lib/,$(addprefix common/,entropy_common error_private fse_decompress xxhash zstd_common) \
	$(addprefix decompress/,huf_decompress zstd_ddict zstd_decompress zstd_decompress_block))
lz4 := lz4/lib/lz4
sqlite3 := sqlite3/sqlite3
libiberty := libiberty/libiberty/cp-demangle
OBJECTS := $(foreach p,$(PACKAGES),$($p:=.o))

libyaml/%.o: FLAGS := -DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=2 -DYAML_VERSION_PATCH=0 '-DYAML_VERSION_STRING="0.2"'
gsl/%.o: FLAGS := -Igsl -DHAVE_INLINE -DHAVE_IEEE_COMPARISONS -DHAVE_DECL_ISFINITE -DHAVE_DECL_ISINF -DHAVE_DECL_ISNAN \
	'-DRETURN_IF_NULL(x)=if (!x) return' '-DGSL_COERCE_DBL(x)=(x)' -include stdlib.h
libzstd/%.o: FLAGS := -DZSTD_DISABLE_ASM -DZSTD_TRACE=0 -DZSTD_LEGACY_SUPPORT=0 -DZSTD_NO_INLINE
sqlite3/%.o: FLAGS := -DSQLITE_OS_OTHER -DSQLITE_THREADSAFE=0 -DSQLITE_TEMP_STORE=3 -DSQLITE_DEFAULT_MEMSTATUS=0 \
	$(addprefix -DSQLITE_OMIT_,LOAD_EXTENSION JSON WAL DEPRECATED SHARED_CACHE DATETIME_FUNCS UTF16)
libiberty/%.o: FLAGS := -Ilibiberty/include -DIN_GLIBCPP_V3 -DHAVE_STDLIB_H -DHAVE_STRING_H -DHAVE_LIMITS_H -DHAVE_ALLOCA_H

# The sources go once the archive is made, and their absence then calls for no work.
.SECONDARY:

libraries.a: $(OBJECTS)
	$(AR) qcS $@.part $^
	mv $@.part $@
	rm -rf $(PACKAGES) apt *_* unpacked

$(OBJECTS): unpacked
	$(WASM_CC) -Os -w -ffp-contract=off -DNDEBUG -Iinclude $(FLAGS) -c $(@:.o=.c) -o $@

unpacked:
	sh $(HERE)/fetch.sh . $(PACKAGES)
	$(MAKE) -C sqlite3 -f Makefile.linux-gcc TOP=. OPTS= sqlite3.c > /dev/null 2>&1
	mkdir -p include/gsl include/yajl
	cp gsl/gsl_*.h gsl/*/gsl_*.h include/gsl
	cp yajl/src/api/*.h include/yajl
	cp libyaml/include/yaml.h sqlite3/sqlite3.h zlib/zlib.h zlib/zconf.h libzstd/lib/zstd.h libzstd/lib/zstd_errors.h \
		lz4/lib/lz4.h include
	touch gsl/config.h $@
