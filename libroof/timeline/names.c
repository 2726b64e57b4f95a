/* What the names of CUDA functions, copies, kernels and ranges mean. */
#include "timeline/run.h"

const rf_work_info rf_works[RF_WORK_COUNT] = {
    [RF_WORK_KERNEL] = {NULL, "Kernels", false, false},
    [RF_WORK_GRAPH] = {NULL, "Graphs", false, false},
    [RF_WORK_COLLECTIVE] = {NULL, "Communication", false, false},
    [RF_WORK_H2D] = {"h2d", "Host to device", true, false},
    [RF_WORK_D2H] = {"d2h", "Device to host", true, false},
    [RF_WORK_D2D] = {"d2d", "On the device", false, false},
    [RF_WORK_P2P] = {"p2p", "Between GPUs", false, false},
    [RF_WORK_H2H] = {"h2h", "On the host", false, false},
    [RF_WORK_MANAGED_H2D] = {"h2d", "Pages to device", true, true},
    [RF_WORK_MANAGED_D2H] = {"d2h", "Pages to host", true, true},
    [RF_WORK_MANAGED_D2D] = {"p2p", "Pages to a peer", false, true},
    [RF_WORK_MEMSET] = {"memset", "Memsets", false, false},
    [RF_WORK_OTHER_COPY] = {"other", "Other copies", false, false},
};

/* A CUDA array is device memory. */
static const struct {
    const char *brief, *full; /* until 2023, and since */
    rf_work plain, managed;
} directions[] = {
    {"HtoD", "Host-to-Device", RF_WORK_H2D, RF_WORK_MANAGED_H2D},
    {"DtoH", "Device-to-Host", RF_WORK_D2H, RF_WORK_MANAGED_D2H},
    {"DtoD", "Device-to-Device", RF_WORK_D2D, RF_WORK_MANAGED_D2D},
    {"PtoP", "Peer-to-Peer", RF_WORK_P2P, RF_WORK_MANAGED_D2D},
    {"HtoH", "Host-to-Host", RF_WORK_H2H, RF_WORK_H2H},
    {"HtoA", "Host-to-Array", RF_WORK_H2D, RF_WORK_H2D},
    {"AtoH", "Array-to-Host", RF_WORK_D2H, RF_WORK_D2H},
    {"AtoA", "Array-to-Array", RF_WORK_D2D, RF_WORK_D2D},
    {"AtoD", "Array-to-Device", RF_WORK_D2D, RF_WORK_D2D},
    {"DtoA", "Device-to-Array", RF_WORK_D2D, RF_WORK_D2D},
    /* Older ROCm */
    {"HostToDevice", "H2D", RF_WORK_H2D, RF_WORK_H2D},
    {"DeviceToHost", "D2H", RF_WORK_D2H, RF_WORK_D2H},
    {"DeviceToDevice", "D2D", RF_WORK_D2D, RF_WORK_D2D},
};

rf_work rf_copy_named(rf_str name) {
    if (rf_str_contains_nocase(name, "memset"))
        return RF_WORK_MEMSET;
    for (size_t i = 0; i < RF_COUNT(directions); i++)
        if (rf_str_contains_nocase(name, directions[i].brief) ||
            rf_str_contains_nocase(name, directions[i].full))
            return rf_str_contains_nocase(name, "Unified") ? directions[i].managed
                                                           : directions[i].plain;
    return RF_WORK_OTHER_COPY;
}

rf_work rf_work_named(rf_str name) {
    return rf_str_starts_nocase(name, "[CUDA ") ? rf_copy_named(name) : RF_WORK_KERNEL;
}

/* Those of cuDNN and of MIOpen. */
bool rf_kernel_converts_layout(rf_str name) {
    static const char *const words[] = {"nchwToNhwc", "nhwcToNchw", "batched_transpose_",
                                        "transpose_NCHW2", "transpose_CNHW2"};
    for (size_t i = 0; i < RF_COUNT(words); i++)
        if (rf_str_contains(name, words[i]))
            return true;
    return false;
}

bool rf_is_step_name(rf_str name) {
    return rf_str_starts(name, "ProfilerStep#");
}

bool rf_is_loader_name(rf_str name) {
    return rf_str_starts(name, "enumerate(DataLoader)");
}

/* How a name goes on after "cuda", "cu" or "hip". The first match counts. */
static const struct {
    const char *start;
    rf_api_purpose purpose;
} purposes[] = {
    {"LaunchHostFunc", RF_CALL_OTHER},
    {"Launch", RF_CALL_LAUNCH},
    {"GraphLaunch", RF_CALL_LAUNCH},
    {"GetDevicePropertiesR", RF_CALL_OTHER}, /* ROCm's libraries ask before every launch */
    {"ExtLaunch", RF_CALL_LAUNCH},
    {"ModuleLaunch", RF_CALL_LAUNCH},
    {"ExtModuleLaunch", RF_CALL_LAUNCH},
    {"HccModuleLaunch", RF_CALL_LAUNCH},
    {"KernelGet", RF_CALL_LAUNCH},
    {"Memset", RF_CALL_LAUNCH},
    {"Memcpy", RF_CALL_COPY},
    {"MemPrefetch", RF_CALL_COPY},

    {"Malloc", RF_CALL_ALLOCATE},
    {"HostMalloc", RF_CALL_ALLOCATE},
    {"HostAlloc", RF_CALL_ALLOCATE},
    {"HostRegister", RF_CALL_ALLOCATE},
    {"MemAlloc", RF_CALL_ALLOCATE},
    {"MemHostAlloc", RF_CALL_ALLOCATE},
    {"MemHostRegister", RF_CALL_ALLOCATE},
    {"MemCreate", RF_CALL_ALLOCATE},
    {"MemMap", RF_CALL_ALLOCATE},
    {"MemSetAccess", RF_CALL_ALLOCATE},
    {"ArrayCreate", RF_CALL_ALLOCATE},
    {"Free", RF_CALL_FREE},
    {"HostFree", RF_CALL_FREE},
    {"HostUnregister", RF_CALL_FREE},
    {"MemFree", RF_CALL_FREE},
    {"MemHostUnregister", RF_CALL_FREE},
    {"MemRelease", RF_CALL_FREE},
    {"MemUnmap", RF_CALL_FREE},
    {"ArrayDestroy", RF_CALL_FREE},

    {"DeviceSynchronize", RF_CALL_SYNC},
    {"StreamSynchronize", RF_CALL_SYNC},
    {"EventSynchronize", RF_CALL_SYNC},
    {"ThreadSynchronize", RF_CALL_SYNC},
    {"CtxSynchronize", RF_CALL_SYNC},

    {"Init", RF_CALL_SETUP},
    {"CtxCreate", RF_CALL_SETUP},
    {"CtxDestroy", RF_CALL_SETUP},
    {"DevicePrimaryCtx", RF_CALL_SETUP},
    {"DeviceReset", RF_CALL_SETUP},
    {"DeviceEnablePeerAccess", RF_CALL_SETUP},
    {"GetDeviceProperties", RF_CALL_SETUP},
    {"GetProcAddress", RF_CALL_SETUP},
    {"GetDriverEntryPoint", RF_CALL_SETUP},
    {"Module", RF_CALL_SETUP},
    {"Library", RF_CALL_SETUP},
    {"Link", RF_CALL_SETUP},
    {"StreamCreate", RF_CALL_SETUP},
    {"GraphInstantiate", RF_CALL_SETUP},
    {"Profiler", RF_CALL_SETUP},
};

rf_api_purpose rf_purpose_of(const char *function) {
    rf_str name = rf_str_of(function);
    if (rf_str_starts_nocase(name, "cu"))
        name = rf_str_skip(name, rf_str_starts_nocase(name, "cuda") ? 4 : 2);
    else if (!rf_str_take(&name, "hip"))
        return RF_CALL_OTHER;
    for (size_t i = 0; i < RF_COUNT(purposes); i++)
        if (rf_str_starts_nocase(name, purposes[i].start))
            return purposes[i].purpose;
    return RF_CALL_OTHER;
}
