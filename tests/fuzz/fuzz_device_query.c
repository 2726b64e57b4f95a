#include "fuzz/fuzz.h"

#include <roof/device.h>

void fuzz_one(const uint8_t *data, size_t size) {
    roof_input *input = fuzz_input(data, size);
    roof_device *devices[6];
    roof_report *report = NULL;
    size_t count = 0;
    if (roof_device_import(input, devices, 6, &count, NULL) == ROOF_OK)
        roof_device_report((const roof_device *const *)devices, count, &report, NULL);
    fuzz_render(report);
    for (size_t i = 0; i < count; i++) {
        char *text = NULL;
        roof_device_write(devices[i], &text, NULL);
        roof_text_free(text);
        roof_device_free(devices[i]);
    }
    roof_input_free(input);
}
