#include "base/sized.h"

/* Far above any struct of ours: a larger size is memory that was never initialised. */
enum { LARGEST_STRUCT = 4096 };

static roof_status copy(void *to, const void *from, size_t our_size, const void *theirs,
                        roof_error *error) {
    if (!theirs)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "a required struct is NULL");
    size_t their_size = *(const size_t *)theirs;
    if (their_size <= sizeof(size_t) || their_size > LARGEST_STRUCT)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT,
                          "a struct's size is not set; make it with its _init function");
    size_t shared = their_size < our_size ? their_size : our_size;
    memcpy((char *)to + sizeof(size_t), (const char *)from + sizeof(size_t),
           shared - sizeof(size_t));
    return ROOF_OK;
}

roof_status rf_sized_copy_in(void *ours, size_t our_size, const void *theirs, roof_error *error) {
    RF_TRY(copy(ours, theirs, our_size, theirs, error));
    for (size_t i = our_size; i < *(const size_t *)theirs; i++)
        if (((const char *)theirs)[i])
            return rf_fail_as(error, ROOF_ERROR_ARGUMENT,
                              "a struct sets a field that libroof %s does not have; use the "
                              "release that the program was compiled against",
                              ROOF_VERSION);
    return ROOF_OK;
}

roof_status rf_sized_copy_out(void *theirs, const void *ours, size_t our_size, roof_error *error) {
    return copy(theirs, ours, our_size, theirs, error);
}
