/* Functions that the program imports from NVIDIA's libraries, and that are not served here: cuBLAS,
 * most of the driver API. Each is pointed at a stub, which reports its name and returns success. */
#include "runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

int runtime_major = 13;
bool default_stream_is_per_thread;

enum { STUB_COUNT = 256 };
static const char *stub_names[STUB_COUNT];

static long report(size_t stub) {
    ASK(stub_names[stub], RF_ASK_UNSERVED);
    return 0;
}

/* A stub knows its name by being a function of its own. */
/* clang-format off */
#define SIXTEEN(X, h) X(h##0) X(h##1) X(h##2) X(h##3) X(h##4) X(h##5) X(h##6) X(h##7) \
                      X(h##8) X(h##9) X(h##a) X(h##b) X(h##c) X(h##d) X(h##e) X(h##f)
#define EACH_STUB(X) SIXTEEN(X, 0x0) SIXTEEN(X, 0x1) SIXTEEN(X, 0x2) SIXTEEN(X, 0x3) \
                     SIXTEEN(X, 0x4) SIXTEEN(X, 0x5) SIXTEEN(X, 0x6) SIXTEEN(X, 0x7) \
                     SIXTEEN(X, 0x8) SIXTEEN(X, 0x9) SIXTEEN(X, 0xa) SIXTEEN(X, 0xb) \
                     SIXTEEN(X, 0xc) SIXTEEN(X, 0xd) SIXTEEN(X, 0xe) SIXTEEN(X, 0xf)
#define DEFINE_STUB(number) static long stub_##number(void) { return report(number); }
#define LIST_STUB(number) stub_##number,
EACH_STUB(DEFINE_STUB)
static long (*const stubs[STUB_COUNT])(void) = {EACH_STUB(LIST_STUB)};
/* clang-format on */

static void *stub_for(const char *name) {
    size_t i = 0;
    while (i + 1 < STUB_COUNT && stub_names[i] && strcmp(stub_names[i], name) != 0)
        i++;
    if (!stub_names[i])
        stub_names[i] = i + 1 < STUB_COUNT ? strdup(name) : "other functions of NVIDIA's";
    return *(void *const *)&stubs[i];
}

/* Whether the address lies in this library or, for other addresses, the name of theirs. */
static bool is_ours(const void *address, const char **library) {
    Dl_info ours, theirs;
    if (!address || !dladdr(&runtime_major, &ours) || !dladdr(address, &theirs))
        return false;
    *library = theirs.dli_fname;
    return ours.dli_fbase == theirs.dli_fbase;
}

void *function_or_stub(const char *name) {
    const char *library;
    void *found = dlsym(RTLD_DEFAULT, name);
    return is_ours(found, &library) ? found : stub_for(name);
}

static const char *const families[] = {"cuda",     "cublas", "cufft",    "curand", "cusparse",
                                       "cusolver", "cudnn",  "cutensor", "nccl",   "npp",
                                       "nvrtc",    "nvjpeg", "nvml"};

static bool starts_with_family(const char *name) {
    for (size_t i = 0; i < COUNT(families); i++)
        if (strncmp(name, families[i], strlen(families[i])) == 0)
            return true;
    return false;
}

static bool is_nvidias_library(const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    return strncmp(name, "lib", 3) == 0 && starts_with_family(name + 3);
}

/* A function of the user's own may have such a name too. */
static bool is_unserved(const char *name) {
    const char *library = NULL;
    bool driver = strncmp(name, "cu", 2) == 0 && name[2] >= 'A' && name[2] <= 'Z';
    if (!driver && !starts_with_family(name))
        return false;
    return !is_ours(dlsym(RTLD_DEFAULT, name), &library) &&
           (!library || is_nvidias_library(library));
}

typedef struct object {
    uintptr_t base;
    uintptr_t entries[DT_NUM]; /* of its dynamic section, by tag */
} object;

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF holds addresses as numbers. */

/* Some loaders have added the base already. */
static const void *table_of(const object *o, size_t tag) {
    return (const void *)(o->entries[tag] + (o->entries[tag] < o->base ? o->base : 0));
}

static void redirect(const object *o, size_t table, size_t size) {
    const Elf64_Rela *relocations = table_of(o, table);
    const Elf64_Sym *symbols = table_of(o, DT_SYMTAB);
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < o->entries[size] / sizeof *relocations; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        const char *name = (const char *)table_of(o, DT_STRTAB) + symbol->st_name;
        uintptr_t slot = o->base + relocations[i].r_offset;
        if (symbol->st_shndx != SHN_UNDEF)
            continue;
        default_stream_is_per_thread |=
            strstr(name, "cuda") && (strstr(name, "_ptsz") || strstr(name, "_ptds"));
        if (is_unserved(name) &&
            mprotect((void *)(slot / page * page), page, PROT_READ | PROT_WRITE) == 0)
            *(void **)slot = stub_for(name);
    }
}

static int visit(struct dl_phdr_info *info, size_t size, void *unused) {
    static const char runtime[] = "libcudart.so.";
    (void)size, (void)unused;
    const Elf64_Dyn *first = NULL;
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            first = (const Elf64_Dyn *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    if (!first || is_nvidias_library(info->dlpi_name))
        return 0;
    object o = {info->dlpi_addr};
    for (const Elf64_Dyn *entry = first; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
            o.entries[entry->d_tag] = entry->d_un.d_val;
    for (const Elf64_Dyn *entry = first; entry->d_tag != DT_NULL; entry++) {
        const char *needed = entry->d_tag == DT_NEEDED
                                 ? (const char *)table_of(&o, DT_STRTAB) + entry->d_un.d_val
                                 : "";
        if (strncmp(needed, runtime, strlen(runtime)) == 0)
            runtime_major = (int)strtol(needed + strlen(runtime), NULL, 10);
    }
    redirect(&o, DT_JMPREL, DT_PLTRELSZ);
    redirect(&o, DT_RELA, DT_RELASZ);
    return 0;
}

/* NOLINTEND(performance-no-int-to-ptr) */

__attribute__((constructor)) void redirect_imports(void) {
    dl_iterate_phdr(visit, NULL);
}
