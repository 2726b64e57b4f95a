/* A device file, which must also survive being written and read back. */
#include "fuzz/fuzz.h"

#include <roof/device.h>

#include <stdlib.h>

static roof_status read_device(const uint8_t *data, size_t size, roof_device **device) {
    roof_input *input = fuzz_input(data, size);
    roof_status status = roof_device_read(input, NULL, device, NULL);
    roof_input_free(input);
    return status;
}

void fuzz_one(const uint8_t *data, size_t size) {
    roof_device *device = NULL, *again = NULL;
    roof_report *report = NULL;
    char *text = NULL;
    if (read_device(data, size, &device) != ROOF_OK)
        return;
    roof_device_report((const roof_device *const *)&device, 1, &report, NULL);
    fuzz_render(report);
    if (roof_device_write(device, &text, NULL) == ROOF_OK &&
        read_device((const uint8_t *)text, strlen(text), &again) != ROOF_OK)
        abort();
    roof_text_free(text);
    roof_device_free(again);
    roof_device_free(device);
}
