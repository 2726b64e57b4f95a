#include "device/catalogue.h"

#include "base/integer.h"
#include "base/names.h"
#include "device/file.h"

#include "catalogue.inc"

const rf_catalogue_entry *rf_catalogue_at(size_t index) {
    return index < RF_COUNT(entries) ? &entries[index] : NULL;
}

const char *roof_catalogue_name(size_t index) {
    const rf_catalogue_entry *entry = rf_catalogue_at(index);
    return entry && entry->kind != RF_ENTRY_DEFAULTS ? entry->id : NULL;
}

roof_status rf_catalogue_values(const rf_catalogue_entry *entry, rf_yaml *yaml, roof_error *error) {
    const char *at = (const char *)entry->values, *end = at + entry->length;
    for (size_t item = 0; at < end;) {
        const char *group = at, *key = group + strlen(group) + 1, *marked = key + strlen(key) + 1;
        at = marked + strlen(marked) + 1;
        item = marked[0] == ',' ? item + 1 : marked[0] == '[';
        rf_yaml_value *value = rf_push(&yaml->values);
        if (!value)
            return rf_fail_memory(error);
        *value = (rf_yaml_value){
            .group = group[0] ? group : NULL, .key = key, .text = marked + 1, .item = item};
    }
    return ROOF_OK;
}

static rf_str without_separators(rf_str text) {
    while (text.length && strchr(" -_", text.data[0]))
        text = rf_str_skip(text, 1);
    return text;
}

rf_str rf_device_without_brand(rf_str name) {
    static const char *const BRANDS[] = {"nvidia", "amd", "tesla", "geforce", "instinct"};
    name = rf_str_trim(name);
    for (size_t i = 0; i < RF_COUNT(BRANDS); i++)
        if (name.length > strlen(BRANDS[i]) && rf_str_starts_nocase(name, BRANDS[i]))
            name = without_separators(rf_str_skip(name, strlen(BRANDS[i])));
    return name;
}

bool rf_device_name_matches(rf_str typed, rf_str name) {
    return rf_name_matches(rf_device_without_brand(typed), rf_device_without_brand(name));
}

/* 86 for "sm_86", "sm86", "compute_86", "8.6" and "cc 8.6"; 90 for "sm_90a". -1 for other names. */
static int32_t architecture_named(rf_str name) {
    static const char *const PREFIXES[] = {"sm", "compute", "cc"};
    name = rf_str_trim(name);
    bool prefixed = false;
    for (size_t i = 0; i < RF_COUNT(PREFIXES) && !prefixed; i++) {
        prefixed = rf_str_starts_nocase(name, PREFIXES[i]);
        if (prefixed)
            name = without_separators(rf_str_skip(name, strlen(PREFIXES[i])));
    }
    if (name.length && strchr("afAF", name.data[name.length - 1]))
        name.length--;
    int32_t number = 0;
    if (rf_compute_capability_read(name, &number))
        return number;
    uint64_t digits = 0;
    bool plain = prefixed && name.length >= 2 && name.length <= 3 &&
                 rf_digits_take(&name, 10, &digits) && !name.length;
    return plain ? (int32_t)digits : -1;
}

static const rf_catalogue_entry *find_among_names(rf_str typed, const rf_catalogue_entry *from) {
    typed = rf_device_without_brand(typed);
    for (const rf_catalogue_entry *entry = from; entry < entries + RF_COUNT(entries); entry++) {
        rf_str names = rf_str_of(entry->names), name;
        while (rf_str_split(&names, '|', &name))
            if (rf_name_matches(typed, rf_device_without_brand(name)))
                return entry;
    }
    return NULL;
}

const rf_catalogue_entry *rf_catalogue_architecture(int32_t compute_capability) {
    char name[24];
    rf_format(name, sizeof name, "sm_%d", compute_capability);
    const rf_catalogue_entry *first = entries;
    while (first->kind == RF_ENTRY_PRODUCTS)
        first++;
    return compute_capability > 0 ? find_among_names(rf_str_of(name), first) : NULL;
}

const rf_catalogue_entry *rf_catalogue_find(rf_str name) {
    /* What a built-in file extends is an id, spelt exactly. */
    for (size_t i = 0; i < RF_COUNT(entries); i++)
        if (rf_str_equals(name, entries[i].id))
            return &entries[i];
    int32_t architecture = architecture_named(name);
    return architecture >= 0 ? rf_catalogue_architecture(architecture)
                             : find_among_names(name, entries);
}

static roof_status refuse_architecture(int32_t wanted, roof_error *error) {
    int32_t least = INT32_MAX, most = 0, nearest = 0;
    for (size_t i = 0; i < RF_COUNT(entries); i++) {
        if (entries[i].kind != RF_ENTRY_ARCHITECTURES)
            continue;
        int32_t known = architecture_named(rf_str_of(entries[i].id));
        least = known < least ? known : least;
        most = known > most ? known : most;
        if (abs(known - wanted) < abs(nearest - wanted))
            nearest = known;
    }
    if (wanted < least || wanted > most)
        return rf_fail(error,
                       "sm_%d is %s than the architectures that are built in, sm_%d to sm_%d",
                       wanted, wanted < least ? "older" : "newer", least, most);
    return rf_fail(error, "unknown architecture 'sm_%d'; the nearest is sm_%d", wanted, nearest);
}

roof_status rf_catalogue_refuse(rf_str typed, roof_error *error) {
    int32_t architecture = architecture_named(typed);
    return architecture >= 0 ? refuse_architecture(architecture, error)
                             : rf_refuse_product(typed, error);
}
