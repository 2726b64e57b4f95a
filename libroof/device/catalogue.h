/* The device files that are built in, and how names are matched. */
#ifndef RF_DEVICE_CATALOGUE_H
#define RF_DEVICE_CATALOGUE_H

#include "device/device.h"
#include "device/yaml.h"

typedef enum rf_catalogue_kind {
    RF_ENTRY_PRODUCTS,
    RF_ENTRY_ARCHITECTURES,
    RF_ENTRY_DEFAULTS, /* only there to be extended */
} rf_catalogue_kind;

typedef struct rf_catalogue_entry {
    const char *id;
    const char *names; /* "id|name|alias|CUDA's name" */
    const char *path;
    rf_catalogue_kind kind;
    const unsigned char *values; /* as devices/embed.sh lays them out */
    size_t length;
} rf_catalogue_entry;

/* Products first. NULL past the end. */
const rf_catalogue_entry *rf_catalogue_at(size_t index);

/* NULL if no entry has that name. */
const rf_catalogue_entry *rf_catalogue_find(rf_str name);
const rf_catalogue_entry *rf_catalogue_architecture(int32_t compute_capability);

/* "NVIDIA A100 (80 GB SXM4)", taken apart. What a name does not state is NaN or 0. */
typedef struct rf_listing {
    char model[RF_NAME_SIZE];
    double gigabytes;
    enum { RF_ANY_FORM, RF_PCIE_CARD, RF_SXM_MODULE } form;
    int socket; /* the 4 of SXM4 */
} rf_listing;

rf_listing rf_listing_of(rf_str name);

/* The product of that model whose size and form are those stated; NULL if there is none. */
roof_status rf_catalogue_find_listed(rf_str name, const rf_catalogue_entry **found,
                                     roof_error *error);

/* What rf_yaml_read() gives for the entry's file, but for the lines. Free it even if this fails. */
roof_status rf_catalogue_values(const rf_catalogue_entry *entry, rf_yaml *yaml, roof_error *error);

/* Fails for a name that is not there, with the nearest that is. */
roof_status rf_catalogue_refuse(rf_str typed, roof_error *error);
roof_status rf_refuse_product(rf_str typed, roof_error *error);

/* Equal but for letter case, spaces, dashes and leading brands such as "NVIDIA GeForce". */
bool rf_device_name_matches(rf_str typed, rf_str name);
rf_str rf_device_without_brand(rf_str name);

#endif
