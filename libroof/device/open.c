/* From a name or a path to a device, through the chain of files that extend each other. */
#include "device/open.h"

#include "device/catalogue.h"
#include "device/file.h"
#include "device/folders.h"
#include "input/input.h"

enum { MAX_CHAIN = 16, MAX_PATH = 4096 };

/* A file being read, and the one that extends it. */
typedef struct chain {
    const char *path;
    const rf_device_source *source;
    const struct chain *child;
    size_t length;
} chain;

static roof_status open_named(rf_str name, const chain *from, roof_device *device,
                              roof_error *error);

static bool being_read(const chain *link, const char *path) {
    for (; link; link = link->child)
        if (link->path && rf_device_name_matches(rf_path_stem(rf_str_of(link->path)),
                                                 rf_path_stem(rf_str_of(path))))
            return true;
    return false;
}

/* A file that gives a known compute capability and extends nothing extends that architecture. */
static const rf_yaml_value *find_base(const rf_yaml *yaml) {
    const rf_yaml_value *base = rf_yaml_find(yaml, "extends");
    if (base)
        return base->text[0] ? base : NULL;
    base = rf_yaml_find(yaml, "compute_capability");
    base = base ? base : rf_yaml_find(yaml, "architecture");
    const rf_catalogue_entry *entry = base ? rf_catalogue_find(rf_str_of(base->text)) : NULL;
    return entry && entry->kind == RF_ENTRY_ARCHITECTURES ? base : NULL;
}

/* Not inlined, so that each level of a chain does not hold an edit of 20 kB on the stack. */
__attribute__((noinline)) static roof_status lay_over(const rf_yaml *yaml, const char *path,
                                                      const roof_device *base, roof_device *device,
                                                      roof_error *error) {
    rf_edit edit;
    rf_edit_begin(&edit, base);
    RF_TRY(rf_device_file_apply(yaml, path, &edit, error));
    if (!rf_edit_states(&edit, edit.after.name))
        rf_edit_text(&edit, rf_spec_find(rf_str_of("name")), rf_path_stem(rf_str_of(path)));
    roof_status status = rf_edit_finish(&edit, device, error);
    if (status != ROOF_OK)
        rf_error_locate(error, path, 0);
    return status;
}

static roof_status build(const rf_yaml *yaml, const chain *link, roof_device *device,
                         roof_error *error) {
    RF_TRY(rf_device_file_check(yaml, link->path, error));
    const rf_yaml_value *base = find_base(yaml);
    if (base && link->length == MAX_CHAIN)
        return rf_fail_limit(error, link->path, base->line,
                             "files extend each other in a circle, or more than %d deep",
                             MAX_CHAIN);
    roof_status status = base ? open_named(rf_str_of(base->text), link, device, error) : ROOF_OK;
    if (status != ROOF_OK) {
        if (error && !error->line)
            rf_error_locate(error, link->path, base->line);
        return status;
    }
    return lay_over(yaml, link->path, base ? device : NULL, device, error);
}

static roof_status read_text(rf_str text, const chain *link, roof_device *device,
                             roof_error *error) {
    rf_yaml yaml = {0};
    roof_status status = rf_yaml_read(text, link->path, &yaml, error);
    if (status == ROOF_OK && !yaml.values.count)
        status = rf_fail_at(error, link->path, 0,
                            "the file is empty; a device file needs 'extends', or 'peak_flops' and "
                            "'peak_bandwidth'");
    if (status == ROOF_OK)
        status = build(&yaml, link, device, error);
    rf_yaml_free(&yaml);
    return status;
}

static roof_status read_entry(const rf_catalogue_entry *entry, roof_device *device,
                              roof_error *error) {
    static const rf_device_source NO_FILES = {0};
    chain link = {entry->path, &NO_FILES};
    rf_yaml yaml = {0};
    roof_status status = rf_catalogue_values(entry, &yaml, error);
    if (status == ROOF_OK)
        status = build(&yaml, &link, device, error);
    rf_yaml_free(&yaml);
    RF_TRY(status);
    rf_format(device->id, sizeof device->id, "%s", entry->id);
    memcpy(device->base, device->id, sizeof device->base);
    return ROOF_OK;
}

static roof_status read_listed(rf_str name, roof_device *device, roof_error *error) {
    const rf_catalogue_entry *entry;
    RF_TRY(rf_catalogue_find_listed(name, &entry, error));
    return entry ? read_entry(entry, device, error) : rf_catalogue_refuse(name, error);
}

static roof_status read_input(const roof_input *input, const chain *from, roof_device *device,
                              roof_error *error) {
    chain link = {input->name, from->source, from, from->length + 1};
    roof_status status = read_text(input->text, &link, device, error);
    bool other_kind = status != ROOF_OK && status != ROOF_ERROR_MEMORY &&
                      !rf_input_is(input, "device") && !rf_input_is(input, "text");
    /* A device file may well speak of the tools that made it. */
    if (other_kind && !rf_str_contains(input->text, "\nextends:"))
        return rf_input_refuse(input, "--device", "a device file", error);
    return status;
}

static roof_status read_path(const char *path, const chain *from, roof_device *device,
                             roof_error *error) {
    roof_input *input = NULL;
    const rf_device_source *source = from->source;
    RF_TRY(source->open ? source->open(source->context, path, &input, error)
                        : roof_input_open(path, &input, error));
    roof_status status = read_input(input, from, device, error);
    roof_input_free(input);
    return status;
}

/* A file that cannot be read has no names. */
static roof_status file_has_name(const char *path, rf_str name, bool *has, roof_error *error) {
    roof_input *input = NULL;
    rf_yaml yaml = {0};
    roof_status status = roof_input_open(path, &input, NULL);
    if (status == ROOF_OK)
        status = rf_yaml_read(input->text, path, &yaml, NULL);
    for (size_t i = 0; i < yaml.values.count && !*has; i++)
        *has = rf_device_file_names(&yaml.values.items[i]) &&
               rf_device_name_matches(name, rf_str_of(yaml.values.items[i].text));
    rf_yaml_free(&yaml);
    roof_input_free(input);
    return status == ROOF_ERROR_MEMORY ? rf_fail_memory(error) : ROOF_OK;
}

/* A file's own name hides a built-in device, so that a site can say what its "h100" achieves. The
 * names inside a file do not. */
static roof_status search(rf_str name, const rf_device_files *files, const chain *from,
                          roof_device *device, roof_error *error) {
    for (size_t i = 0; i < files->paths.count; i++) {
        const char *path = files->paths.items[i];
        if (rf_device_name_matches(name, rf_path_stem(rf_str_of(path))) && !being_read(from, path))
            return read_path(path, from, device, error);
    }
    const rf_catalogue_entry *entry = rf_catalogue_find(name);
    if (entry && (entry->kind != RF_ENTRY_DEFAULTS || from->path))
        return read_entry(entry, device, error);
    for (size_t i = 0; i < files->paths.count; i++) {
        bool has = false;
        RF_TRY(file_has_name(files->paths.items[i], name, &has, error));
        if (has || rf_device_name_matches(name, rf_path_stem(rf_str_of(files->paths.items[i]))))
            return read_path(files->paths.items[i], from, device, error);
    }
    return read_listed(name, device, error);
}

static roof_status open_named(rf_str name, const chain *from, roof_device *device,
                              roof_error *error) {
    if (rf_is_yaml_path(name) || (!from->path && rf_str_contains(name, "/"))) {
        /* A relative path starts from the folder of the file that holds it. */
        const char *slash = from->path && name.data[0] != '/' ? strrchr(from->path, '/') : NULL;
        char path[MAX_PATH];
        if (rf_format(path, sizeof path, "%.*s%.*s", slash ? (int)(slash + 1 - from->path) : 0,
                      slash ? from->path : "", RF_STR_ARGS(name)) >= sizeof path)
            return rf_fail_as(error, ROOF_ERROR_LIMIT, "a path may be at most %d bytes long",
                              MAX_PATH - 1);
        roof_status status = read_path(path, from, device, error);
        /* ROCm has names such as "AMD Instinct MI250X/MI250". */
        if (status != ROOF_ERROR_IO || rf_is_yaml_path(name) ||
            !(rf_str_contains(name, " ") || rf_catalogue_find(name)))
            return status;
        if (error)
            *error = (roof_error){0};
    }
    rf_device_files files = {0};
    roof_status status = rf_device_files_list(from->source->search_path, &files, error);
    if (status == ROOF_OK)
        status = search(name, &files, from, device, error);
    rf_device_files_free(&files);
    return status;
}

roof_status rf_device_builtin(rf_str name, roof_device *device, roof_error *error) {
    const rf_catalogue_entry *entry = rf_catalogue_find(name);
    return entry ? read_entry(entry, device, error) : read_listed(name, device, error);
}

roof_status rf_device_architecture(int32_t compute_capability, roof_device *device,
                                   roof_error *error) {
    char name[24];
    rf_format(name, sizeof name, "sm_%d", compute_capability);
    return rf_device_builtin(rf_str_of(name), device, error);
}

roof_status rf_device_search(const char *name, const rf_device_source *source, roof_device **device,
                             roof_error *error) {
    roof_device opened;
    chain start = {.source = source};
    RF_TRY(open_named(rf_str_of(name), &start, &opened, error));
    return rf_device_store(&opened, device, error);
}

roof_status rf_device_read(const roof_input *input, const rf_device_source *source,
                           roof_device **device, roof_error *error) {
    roof_device read;
    chain start = {.source = source};
    RF_TRY(read_input(input, &start, &read, error));
    return rf_device_store(&read, device, error);
}

roof_status roof_device_search(const char *name, const char *search_path, roof_device **device,
                               roof_error *error) {
    if (device)
        *device = NULL;
    if (!name || !device)
        return rf_fail_null(error);
    return rf_device_search(name, &(rf_device_source){search_path}, device, error);
}

roof_status roof_device_open(const char *name, roof_device **device, roof_error *error) {
    return roof_device_search(name, NULL, device, error);
}

roof_status roof_device_read(const roof_input *input, const char *search_path, roof_device **device,
                             roof_error *error) {
    if (device)
        *device = NULL;
    if (!input || !device)
        return rf_fail_null(error);
    return rf_device_read(input, &(rf_device_source){search_path}, device, error);
}
