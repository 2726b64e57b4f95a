/* The errors that a dry run can give. */
#include "runtime.h"

_Thread_local int last_error;

typedef struct error_words {
    int status;
    const char *name, *text;
} error_words;

static const error_words errors[] = {
    {0, "cudaSuccess", "no error"},
    {RF_CUDA_INVALID_VALUE, "cudaErrorInvalidValue", "invalid argument"},
    {RF_CUDA_OUT_OF_MEMORY, "cudaErrorMemoryAllocation", "out of memory"},
    {RF_CUDA_NOT_INITIALISED, "cudaErrorInitializationError", "initialization error"},
    {RF_CUDA_INVALID_CONFIGURATION, "cudaErrorInvalidConfiguration",
     "invalid configuration argument"},
    {RF_CUDA_INVALID_SYMBOL, "cudaErrorInvalidSymbol", "invalid device symbol"},
    {RF_CUDA_INVALID_FUNCTION, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {RF_CUDA_INVALID_DEVICE, "cudaErrorInvalidDevice", "invalid device ordinal"},
    {RF_CUDA_INVALID_HANDLE, "cudaErrorInvalidResourceHandle", "invalid resource handle"},
    {RF_CUDA_ILLEGAL_STATE, "cudaErrorIllegalState", "not possible in the present state"},
    {RF_CUDA_NOT_READY, "cudaErrorNotReady", "device not ready"},
    {RF_CUDA_OUT_OF_RESOURCES, "cudaErrorLaunchOutOfResources",
     "too many resources requested for launch"},
    {RF_CUDA_GRID_TOO_LARGE, "cudaErrorCooperativeLaunchTooLarge",
     "too many blocks in cooperative launch"},
    {RF_CUDA_NOT_WHILE_CAPTURING, "cudaErrorStreamCaptureUnsupported",
     "not permitted while the stream is capturing"},
    {-1, "cudaErrorUnknown", "unknown error"},
};

static const error_words *words_of(int status) {
    const error_words *words = errors;
    while (words->status != status && words + 1 < errors + COUNT(errors))
        words++;
    return words;
}

API cudaPeekAtLastError(void) {
    return last_error;
}

API cudaGetLastError(void) {
    int status = last_error;
    last_error = 0;
    return status;
}

EXPORTED const char *cudaGetErrorName(int status) {
    return words_of(status)->name;
}

EXPORTED const char *cudaGetErrorString(int status) {
    return words_of(status)->text;
}

API cuGetErrorName(int status, const char **name) {
    *name = words_of(status)->name;
    return 0;
}

API cuGetErrorString(int status, const char **text) {
    *text = words_of(status)->text;
    return 0;
}
