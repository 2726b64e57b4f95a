/* The device as CUDA would describe it. */
#include "dryrun/simulation.h"

#include "base/warp.h"

typedef struct attribute {
    int number; /* its cudaDeviceAttr */
    double value;
} attribute;

/* What is the same on every desktop and server GPU from Pascal on, under Linux. */
static const attribute common[] = {
    {2, 1024},
    {3, 1024},
    {4, 64}, /* a block's dimensions */
    {5, INT32_MAX},
    {6, 65535},
    {7, 65535}, /* a grid's */
    {9, 65536}, /* constant memory */
    {10, RF_WARP_SIZE},
    {11, INT32_MAX}, /* the longest pitch */
    {14, 512},
    {30, 512},
    {51, 32}, /* alignments */
    {21, 131072},
    {22, 131072},
    {23, 65536}, /* textures of one and two dimensions */
    {24, 16384},
    {25, 16384},
    {26, 16384},   /* of three */
    {69, 1 << 27}, /* of linear memory */
    {15, 1},
    {31, 1},
    {40, 2},
    {78, 1}, /* overlap, concurrent kernels, copy engines, priorities */
    {19, 1},
    {41, 1},
    {91, 1},
    {99, 1}, /* mapped and registered host memory */
    {79, 1},
    {80, 1}, /* L1 caches global and local memory */
    {83, 1},
    {89, 1},
    {115, 1}, /* managed memory, and pools */
    {90, 1},
    {95, 1}, /* preemption, cooperative launches */
};

static void set(rf_device_message *message, const attribute *attributes, size_t count) {
    for (size_t i = 0; i < count; i++)
        message->attributes[attributes[i].number] =
            attributes[i].value > 0 ? (int32_t)fmin(attributes[i].value, INT32_MAX) : 0;
}

roof_status rf_on_device(rf_simulation *s) {
    const roof_device *device = s->device;
    const rf_sm_limits *limits = &device->limits;
    const int32_t major = device->compute_capability / 10;
    const attribute own[] = {
        {1, limits->threads_per_block},
        {8, limits->shared_per_block},
        {12, limits->registers_per_block},
        {13, device->clock / 1e3},
        {16, device->sms},
        {36, device->memory_clock / 1e3},
        {37, device->memory_bus_bits},
        {38, device->l2_size},
        {39, limits->threads_per_sm},
        {75, major},
        {76, device->compute_capability % 10},
        {81, limits->shared_per_sm},
        {82, limits->registers_per_sm},
        {87, device->fp32_lanes / device->fp64_lanes},
        {97, limits->shared_per_block_opt_in},
        {106, limits->blocks_per_sm},
        {111, limits->shared_reserved},
        {120, major >= 9}, /* clusters */
    };
    rf_device_message message = {0};
    memcpy(message.name, device->name, strlen(device->name));
    set(&message, common, RF_COUNT(common));
    set(&message, own, RF_COUNT(own));
    rf_buffer_add(&s->answer, RF_BYTES_OF(message));
    s->reply.values[0] = (uint64_t)device->memory_size;
    s->reply.values[1] = (uint64_t)fmax(device->memory_size - s->device_bytes, 0);
    return ROOF_OK;
}
