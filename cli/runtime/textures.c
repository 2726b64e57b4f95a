/* CUDA arrays, textures and surfaces. An array is device memory here, with its rows one after the
 * other, and the handle of a texture or a surface is the address of its texels. */
#include "runtime.h"

EXPORTED channels cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
    return (channels){x, y, z, w, kind};
}

static size_t texel_bytes(channels format) {
    return (size_t)(format.x + format.y + format.z + format.w) / 8;
}

static int allocate_array(const char *function, array **result, const channels *format,
                          extent size) {
    size_t element = texel_bytes(*format);
    size_t height = size.height ? size.height : 1, depth = size.depth ? size.depth : 1;
    array *made = malloc(sizeof *made);
    if (!made)
        return last_error = RF_CUDA_OUT_OF_MEMORY;
    *made =
        (array){{NULL, size.width * element, size.width * element, height}, element, *format, size};
    *result = made;
    return allocate(function, (void **)&made->memory.start, made->memory.pitch * height * depth,
                    RF_MEMORY_DEVICE, 0, NULL);
}

API cudaMallocArray(array **result, const channels *format, size_t width, size_t height) {
    return allocate_array(__func__, result, format, (extent){width, height});
}

API cudaMalloc3DArray(array **result, const channels *format, extent size) {
    return allocate_array(__func__, result, format, size);
}

API cudaFreeArray(array *freed) {
    int status = release(__func__, freed ? freed->memory.start : NULL, RF_MEMORY_DEVICE, 0);
    free(freed);
    return status;
}

API cudaGetChannelDesc(channels *format, const array *of) {
    *format = of->format;
    return 0;
}

/* cudaResourceDesc. Linear memory has its bytes in `width`. */
typedef struct resource {
    enum { ARRAY, MIPMAPS, LINEAR, PITCHED } type;
    void *start;
    channels format;
    size_t width, height, pitch;
} resource;

/* The start of cudaTextureDesc. */
typedef struct sampler {
    enum { WRAP, CLAMP, MIRROR } address_modes[3];
    int filtered, read_mode, srgb;
    float border[4];
    int normalized;
} sampler;

static int create(const char *function, handle *object, resource r, sampler modes) {
    extent size = {r.width, r.type == PITCHED ? r.height : 1, 1};
    *object = 0;
    if (r.type == MIPMAPS)
        return ASK(function, RF_ASK_UNSERVED);
    if (r.type == ARRAY && r.start) {
        const array *behind = r.start;
        r = (resource){ARRAY, behind->memory.start, behind->format};
        size = behind->size;
    }
    size_t bytes = texel_bytes(r.format), channel = (size_t)r.format.x / 8;
    if (r.type == LINEAR && bytes > 0)
        size.width /= bytes;
    *object = (handle)r.start;
    return ASK(function, RF_ASK_TEXTURE, 0,
               {*object, size.width, size.height, size.depth, channel ? bytes / channel : 0,
                channel, r.type == PITCHED ? r.pitch : 0, modes.normalized != 0,
                modes.address_modes[0] == WRAP || modes.address_modes[0] == MIRROR,
                modes.filtered != 0});
}

API cudaCreateTextureObject(handle *object, const resource *r, const sampler *modes) {
    return create(__func__, object, *r, *modes);
}

API cudaCreateSurfaceObject(handle *object, const resource *r) {
    return create(__func__, object, *r, (sampler){{CLAMP}});
}

IGNORED(cudaDestroyTextureObject)
IGNORED(cudaDestroySurfaceObject)
