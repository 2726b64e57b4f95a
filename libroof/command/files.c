/* The files that a call reads and writes, through its host. No output replaces an input. */
#include "command/call.h"

static roof_file_kind identify(const rf_cmd_call *call, const char *path, roof_file_id *id) {
    const roof_host *host = call->host;
    *id = (roof_file_id){0};
    return host->look ? host->look(host->context, path, id) : ROOF_FILE_ABSENT;
}

static bool same_id(roof_file_id a, roof_file_id b) {
    return a.volume == b.volume && a.number == b.number;
}

roof_file_kind rf_cmd_look(const rf_cmd_call *call, const char *path) {
    roof_file_id id;
    return identify(call, path, &id);
}

void rf_cmd_protect(rf_cmd_call *call, const char *path) {
    roof_file_id id;
    if (identify(call, path, &id) != ROOF_FILE_REGULAR)
        return;
    roof_file_id *slot = rf_push(&call->inputs);
    if (slot)
        *slot = id;
    else
        (void)rf_fail_memory(rf_cmd_error(call));
}

roof_status rf_cmd_open(const rf_cmd_call *call, const char *path, roof_input **input,
                        roof_error *error) {
    const roof_host *host = call->host;
    return host->open ? host->open(host->context, path, input, error)
                      : roof_input_open(path, input, error);
}

static void release_input(void *input) {
    roof_input_free(input);
}

const roof_input *rf_cmd_own_input(rf_cmd_call *call, roof_input *input) {
    return rf_cmd_own(call, input, release_input);
}

const roof_input *rf_cmd_input(rf_cmd_call *call, const char *path) {
    bool is_standard_input = strcmp(path, "-") == 0;
    if (is_standard_input && call->read_standard_input)
        rf_cmd_fail(call, "standard input ('-') can be read only once");
    call->read_standard_input |= is_standard_input;
    rf_cmd_protect(call, path);
    roof_input *input = NULL;
    if (rf_cmd_status(call) == ROOF_OK)
        rf_cmd_open(call, path, &input, rf_cmd_error(call));
    return rf_cmd_own_input(call, input);
}

const roof_input **rf_cmd_inputs(rf_cmd_call *call, rf_cmd_words paths) {
    const roof_input **inputs = rf_cmd_alloc(call, paths.count, sizeof(const roof_input *));
    for (size_t i = 0; inputs && i < paths.count; i++)
        inputs[i] = rf_cmd_input(call, paths.items[i]);
    return inputs;
}

const roof_input *rf_cmd_peek(rf_cmd_call *call, const char *path) {
    roof_input *input = NULL;
    roof_error error;
    if (rf_cmd_open(call, path, &input, &error) == ROOF_ERROR_MEMORY)
        *rf_cmd_error(call) = error;
    return rf_cmd_own_input(call, input);
}

const roof_input *rf_cmd_input_if_any(rf_cmd_call *call, const char *path) {
    rf_cmd_protect(call, path);
    return rf_cmd_peek(call, path);
}

static bool both_exist_as_one(const rf_cmd_call *call, const char *path, const char *other,
                              roof_file_kind kind) {
    roof_file_id ids[2];
    return identify(call, path, &ids[0]) == kind && identify(call, other, &ids[1]) == kind &&
           same_id(ids[0], ids[1]);
}

static const char *folder_of(rf_cmd_call *call, const char *path) {
    return rf_cmd_printf(call, "%.*s.", (int)(rf_name_in_folder(path) - path), path);
}

/* A file that does not exist yet is known by its name and its folder. */
static bool is_planned(rf_cmd_call *call, const char *path) {
    bool exists = rf_cmd_look(call, path) == ROOF_FILE_REGULAR;
    for (size_t i = 0; i < call->outputs.count; i++) {
        const char *planned = call->outputs.items[i].path;
        if (strcmp(planned, path) == 0 ||
            (exists && both_exist_as_one(call, path, planned, ROOF_FILE_REGULAR)))
            return true;
        if (strcmp(rf_name_in_folder(planned), rf_name_in_folder(path)) == 0 &&
            both_exist_as_one(call, folder_of(call, path), folder_of(call, planned),
                              ROOF_FILE_FOLDER))
            return true;
    }
    return false;
}

static roof_status plan(rf_cmd_call *call, const char *path, const char *text) {
    if (!call->host->write)
        return rf_cmd_fail(call, "cannot write %s: files cannot be written here", path);
    if (text && is_planned(call, path))
        return rf_cmd_fail(call, "cannot write %s: two outputs have that name", path);
    roof_output *output = rf_push(&call->outputs);
    if (!output)
        return rf_fail_memory(rf_cmd_error(call));
    output->path = rf_cmd_printf(call, "%s", path);
    output->text = text ? rf_cmd_printf(call, "%s", text) : NULL;
    return rf_cmd_status(call);
}

roof_status rf_cmd_write_file(rf_cmd_call *call, const char *path, const char *text) {
    return plan(call, path, text);
}

roof_status rf_cmd_make_folder(rf_cmd_call *call, const char *path) {
    return plan(call, path, NULL);
}

static bool is_input(const rf_cmd_call *call, const char *path) {
    roof_file_id id;
    if (identify(call, path, &id) != ROOF_FILE_REGULAR)
        return false;
    for (size_t i = 0; i < call->inputs.count; i++)
        if (same_id(id, call->inputs.items[i]))
            return true;
    return false;
}

roof_status rf_cmd_commit_files(rf_cmd_call *call) {
    if (!call->outputs.count)
        return rf_cmd_status(call);
    /* These may have gone to another program without being read here. */
    const rf_cmd_words handed_on[] = {call->operands, call->passed_on};
    for (size_t list = 0; list < RF_COUNT(handed_on); list++)
        for (size_t i = 0; i < handed_on[list].count; i++)
            rf_cmd_protect(call, handed_on[list].items[i]);
    for (size_t i = 0; i < call->outputs.count; i++)
        if (is_input(call, call->outputs.items[i].path))
            rf_cmd_fail(call, "cannot write %s: it is an input", call->outputs.items[i].path);
    RF_TRY(rf_cmd_status(call));
    return call->host->write(call->host->context, call->outputs.items, call->outputs.count,
                             rf_cmd_error(call));
}
