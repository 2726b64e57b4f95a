/* Streams, events and capture. */
#include "runtime.h"

enum { NON_BLOCKING = 1 };

static int create_stream(const char *function, handle *stream, unsigned flags) {
    *stream = new_handle();
    return ASK(function, RF_ASK_NEW_STREAM, *stream, {flags & NON_BLOCKING});
}

API cudaStreamCreate(handle *stream) {
    return create_stream(__func__, stream, 0);
}

API cudaStreamCreateWithFlags(handle *stream, unsigned flags) {
    return create_stream(__func__, stream, flags);
}

API cudaStreamCreateWithPriority(handle *stream, unsigned flags) {
    return create_stream(__func__, stream, flags);
}

API cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least)
        *least = 0;
    if (greatest)
        *greatest = -5;
    return 0;
}

API cudaStreamGetId(handle stream, unsigned long long *id) {
    *id = stream;
    return 0;
}
ALIAS(cudaStreamGetId, _ptsz);

API cudaStreamGetDevice(handle stream, int *device) {
    (void)stream;
    return *device = 0;
}
ALIAS(cudaStreamGetDevice, _ptsz);

IGNORED(cudaStreamDestroy)
IGNORED(cudaStreamSetAttribute)
ALIAS(cudaStreamSetAttribute, _ptsz);

API cudaDeviceSynchronize(void) {
    return ASK(__func__, RF_ASK_SYNC_DEVICE);
}

API cudaThreadSynchronize(void) {
    return ASK(__func__, RF_ASK_SYNC_DEVICE);
}

API cudaStreamSynchronize(handle stream) {
    return ASK(__func__, RF_ASK_SYNC_STREAM, stream);
}
ALIAS(cudaStreamSynchronize, _ptsz);

API cudaStreamQuery(handle stream) {
    return ASK(__func__, RF_ASK_SYNC_STREAM, stream, {true});
}
ALIAS(cudaStreamQuery, _ptsz);

API cudaEventCreate(handle *event) {
    *event = new_handle();
    return 0;
}
ALIAS(cudaEventCreate, WithFlags);

IGNORED(cudaEventDestroy)

API cudaEventRecord(handle event, handle stream) {
    return ASK(__func__, RF_ASK_RECORD, stream, {event});
}
ALIAS(cudaEventRecord, _ptsz);
ALIAS(cudaEventRecord, WithFlags);
ALIAS(cudaEventRecord, WithFlags_ptsz);

API cudaStreamWaitEvent(handle stream, handle event) {
    return ASK(__func__, RF_ASK_WAIT, stream, {event});
}
ALIAS(cudaStreamWaitEvent, _ptsz);

API cudaEventSynchronize(handle event) {
    return ASK(__func__, RF_ASK_SYNC_EVENT, 0, {event});
}

API cudaEventQuery(handle event) {
    return ASK(__func__, RF_ASK_SYNC_EVENT, 0, {event, true});
}

API cudaEventElapsedTime(float *milliseconds, handle start, handle end) {
    exchange call = {NULL, RF_ASK_ELAPSED, 0, {start, end}};
    int status = ask(&call);
    if (status == 0)
        *milliseconds = (float)((double)(int64_t)call.reply.values[0] / 1e6);
    return status;
}
ALIAS(cudaEventElapsedTime, _v2);

API cudaStreamBeginCapture(handle stream) {
    return ASK(__func__, RF_ASK_BEGIN_CAPTURE, stream);
}
ALIAS(cudaStreamBeginCapture, _ptsz);

API cudaStreamEndCapture(handle stream, handle *graph) {
    exchange call = {__func__, RF_ASK_END_CAPTURE, stream};
    int status = ask(&call);
    *graph = call.reply.values[0];
    return status;
}
ALIAS(cudaStreamEndCapture, _ptsz);

API cudaStreamGetCaptureInfo(handle stream, int *capturing, unsigned long long *id) {
    exchange call = {NULL, RF_ASK_CAPTURING, stream};
    int status = ask(&call);
    *capturing = call.reply.values[0] != 0;
    if (id)
        *id = call.reply.values[0];
    return status;
}
ALIAS(cudaStreamGetCaptureInfo, _ptsz);
ALIAS(cudaStreamGetCaptureInfo, _v2);
ALIAS(cudaStreamGetCaptureInfo, _v2_ptsz);
ALIAS(cudaStreamGetCaptureInfo, _v3);

API cudaStreamIsCapturing(handle stream, int *capturing) {
    return cudaStreamGetCaptureInfo(stream, capturing, NULL);
}
ALIAS(cudaStreamIsCapturing, _ptsz);

IGNORED(cudaThreadExchangeStreamCaptureMode)

/* A host function runs at once, after the host has waited for the stream. Whether it did is false
 * in a capture, where it would run with each launch of the graph. */
static bool reach_host_function(const char *function, handle stream) {
    int capturing;
    cudaStreamIsCapturing(stream, &capturing);
    return ASK(function, capturing ? RF_ASK_UNSERVED : RF_ASK_SYNC_STREAM, stream) == 0 &&
           !capturing;
}

API cudaLaunchHostFunc(handle stream, void (*function)(void *), void *data) {
    if (reach_host_function(__func__, stream))
        function(data);
    return 0;
}
ALIAS(cudaLaunchHostFunc, _ptsz);

API cudaStreamAddCallback(handle stream, void (*function)(handle, int, void *), void *data) {
    if (reach_host_function(__func__, stream))
        function(stream, 0, data);
    return 0;
}
ALIAS(cudaStreamAddCallback, _ptsz);
