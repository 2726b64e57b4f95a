/* The one device that the program sees. */
#include "runtime.h"

static rf_device_message device;
static uint64_t total_bytes;

static int know_device(int number) {
    exchange call = {NULL, RF_ASK_DEVICE};
    if (number == 0 && total_bytes > 0)
        return 0;
    enter();
    int status = number == 0 ? ask(&call) : RF_CUDA_INVALID_DEVICE;
    if (status == 0) {
        memcpy(&device, call.answer, sizeof device);
        total_bytes = call.reply.values[0];
    }
    return leave(status);
}

/* The members of cudaDeviceProp after totalGlobalMem, each by the cudaDeviceAttr that it equals.
 * One is an int unless it is WIDE, a size_t. CUDA 13 dropped the OLD ones. 0 is always zero. */
enum { WIDE = 0x100, OLD = 0x200, MEMORY_OFFSET = 288 };
/* clang-format off */
static const uint16_t members[] = {
    /* sharedMemPerBlock to computeMode */
    WIDE | 8, 12, 10, WIDE | 11, 1, 2, 3, 4, 5, 6, 7, OLD | 13, WIDE | 9, 75, 76, WIDE | 14, WIDE | 51,
    OLD | 15, 16, OLD | 17, 18, 19, OLD | 20,
    /* the limits of textures */
    21, 77, OLD | 69, 22, 23, 73, 74, 70, 71, 72, 45, 46, 24, 25, 26, 47, 48, 49, 52, 42, 43, 27, 28,
    29, 53, 54,
    /* those of surfaces */
    55, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, WIDE | 30,
    /* concurrentKernels to reservedSharedMemPerBlock, where CUDA 11 ends */
    31, 32, 33, 34, 50, 35, 40, 41, OLD | 36, 37, 38, 108, 39, 78, 79, 80, WIDE | 81, 82, 83, 84, 85,
    86, OLD | 87, 88, 89, 90, 91, 95, OLD | 96, WIDE | 97, 100, 101, 106, 109, WIDE | 111,
    /* hostRegisterSupported to unifiedFunctionPointers */
    99, 112, 113, 114, 115, 116, 117, 118, 119, 121, 125, 120, 0,
};
/* clang-format on */

API cudaGetDeviceProperties(char *properties, int number) {
    int status = know_device(number);
    if (status != 0)
        return status;
    size_t size = runtime_major < 12 ? 728 : runtime_major == 12 ? 1032 : 1008;
    memset(properties, 0, size);
    memcpy(properties, device.name, sizeof device.name);
    memcpy(properties + MEMORY_OFFSET, &total_bytes, sizeof total_bytes);
    size_t at = MEMORY_OFFSET + sizeof total_bytes;
    for (size_t i = 0; i < COUNT(members) && at < size; i++) {
        if (members[i] & OLD && runtime_major >= 13)
            continue;
        int32_t narrow = device.attributes[members[i] % WIDE];
        int64_t wide = narrow;
        size_t width = members[i] & WIDE ? sizeof wide : sizeof narrow;
        at = (at + width - 1) / width * width;
        memcpy(properties + at, members[i] & WIDE ? (void *)&wide : (void *)&narrow, width);
        at += width;
    }
    return 0;
}
ALIAS(cudaGetDeviceProperties, _v2);

API cudaDeviceGetAttribute(int *value, int attribute, int number) {
    int status = know_device(number);
    if (status == 0)
        *value = attribute > 0 && attribute < RF_ATTRIBUTE_COUNT ? device.attributes[attribute] : 0;
    return status;
}

API cudaMemGetInfo(size_t *available, size_t *total) {
    exchange call = {NULL, RF_ASK_DEVICE};
    int status = ask(&call);
    if (total)
        *total = call.reply.values[0];
    if (available)
        *available = call.reply.values[1];
    return status;
}

API cudaGetDeviceCount(int *count) {
    *count = 1;
    return know_device(0);
}

API cudaSetDevice(int number) {
    return know_device(number);
}

API cudaInitDevice(int number) {
    return know_device(number);
}

API cudaDeviceReset(void) {
    return ASK(__func__, RF_ASK_RESET);
}

API cudaThreadExit(void) {
    return ASK(__func__, RF_ASK_RESET);
}

API cudaRuntimeGetVersion(int *version) {
    *version = 1000 * runtime_major;
    return 0;
}

API cudaDriverGetVersion(int *version) {
    *version = 1000 * runtime_major + 90; /* no older than any runtime of that release */
    return 0;
}

/* By cudaLimit, with CUDA's defaults. */
static size_t limits[] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};

API cudaDeviceGetLimit(size_t *value, unsigned limit) {
    *value = limit < COUNT(limits) ? limits[limit] : 0;
    return 0;
}

API cudaDeviceSetLimit(unsigned limit, size_t value) {
    if (limit < COUNT(limits))
        limits[limit] = value;
    return 0;
}

/* A question whose answer, in its first parameter, is 0. */
#define ANSWERS_ZERO(name) \
    API name(int *answer) { \
        return *answer = 0; \
    }

ANSWERS_ZERO(cudaGetDevice)
ANSWERS_ZERO(cudaChooseDevice)
ANSWERS_ZERO(cudaGetDeviceFlags)
ANSWERS_ZERO(cudaDeviceCanAccessPeer)
ANSWERS_ZERO(cudaDeviceGetCacheConfig)
ANSWERS_ZERO(cudaDeviceGetSharedMemConfig)
ANSWERS_ZERO(cudaHostGetFlags)

IGNORED(cudaSetDeviceFlags)
IGNORED(cudaSetValidDevices)
IGNORED(cudaDeviceSetCacheConfig)
IGNORED(cudaDeviceSetSharedMemConfig)
IGNORED(cudaThreadSetCacheConfig)
IGNORED(cudaThreadSetLimit)
IGNORED(cudaCtxResetPersistingL2Cache)
IGNORED(cudaProfilerStart)
IGNORED(cudaProfilerStop)
IGNORED(cuInit)
