/* The cubins in a report. One comes again in later blocks, with only what is new of it. */
#include "profile/report/report.h"

enum { MAX_MODULES = 100000, MAX_SEARCHED_FILES = 2000 };

static size_t find(const rf_ncu_report *report, uint64_t reference) {
    uint64_t key[] = {report->process, reference};
    return rf_map_find(&report->references, (rf_str){(const char *)key, sizeof key});
}

const rf_ncu_module *rf_ncu_report_find_module(const rf_ncu_report *report, uint64_t reference) {
    size_t index = find(report, reference);
    return index == RF_NOT_FOUND ? NULL : &report->modules.items[index];
}

/* The compiler and the profiler may spell a file's folder differently. */
rf_str rf_ncu_module_text(const rf_ncu_module *module, const char *path) {
    size_t index = rf_map_find(&module->paths, rf_str_of(path)), namesakes = 0;
    if (index != RF_NOT_FOUND)
        return module->texts.items[index];
    for (size_t i = 0; i < module->texts.count && i < MAX_SEARCHED_FILES; i++)
        if (strcmp(rf_source_file_name(module->paths.keys.items[i].data),
                   rf_source_file_name(path)) == 0) {
            index = i;
            namesakes++;
        }
    return namesakes == 1 ? module->texts.items[index] : rf_str_of("");
}

void rf_ncu_module_free(rf_ncu_module *module) {
    rf_line_table_free(&module->table);
    rf_map_free(&module->paths);
    rf_map_free(&module->symbols);
    free(module->texts.items);
    free(module->loaded_at.items);
}

static void read_cubin(rf_ncu *ncu, rf_ncu_module *module, rf_str cubin) {
    rf_line_table_free(&module->table);
    module->table = (rf_line_table){0};
    roof_status status = rf_line_table_read(cubin, ncu->input->name, &module->table, NULL);
    if (status == ROOF_OK)
        return;
    rf_line_table_free(&module->table);
    module->table = (rf_line_table){0};
    if (status == ROOF_ERROR_MEMORY)
        rf_ncu_out_of_memory(ncu);
    else
        rf_ledger_skip(&ncu->profiles->ledger, ncu->input, 0, RF_NO_ITEM,
                       "the line information of a kernel cannot be read, so its instructions are "
                       "listed by their offsets");
}

/* Both lists hold entries of a name and a value. */
static void read_entries(rf_ncu_report *report, rf_ncu_module *module, rf_str list, bool files) {
    for (rf_wire entry = {list, &report->damaged}; rf_wire_next(&entry);) {
        if (entry.number != 1)
            continue;
        rf_wire value = rf_wire_find(entry.bytes, 2, &report->damaged);
        size_t index = rf_map_add(files ? &module->paths : &module->symbols,
                                  rf_wire_find(entry.bytes, 1, &report->damaged).bytes);
        bool room = index != RF_NOT_FOUND &&
                    (files ? index < module->texts.count || rf_push(&module->texts)
                           : index < module->loaded_at.count || rf_push(&module->loaded_at));
        if (!room) {
            rf_ncu_out_of_memory(report->ncu);
            return;
        }
        if (!files)
            module->loaded_at.items[index] = value.integer;
        else if (!module->texts.items[index].length)
            module->texts.items[index] = rf_str_of(rf_arena_copy(&report->arena, value.bytes));
    }
}

void rf_ncu_report_module(rf_ncu_report *report, rf_str message) {
    enum { REFERENCE = 1, CUBIN = 4, FILES = 8, FUNCTIONS };
    rf_ncu *ncu = report->ncu;
    uint64_t key[] = {report->process, rf_wire_find(message, REFERENCE, &report->damaged).integer};
    size_t index = rf_map_add(&report->references, (rf_str){(const char *)key, sizeof key});
    if (index == MAX_MODULES)
        ncu->status = rf_fail_limit(ncu->error, ncu->input->name, 0,
                                    "the report holds more than %d cubins", MAX_MODULES);
    else if (index == RF_NOT_FOUND ||
             (index == report->modules.count && !rf_push(&report->modules)))
        rf_ncu_out_of_memory(ncu);
    for (rf_wire field = {message, &report->damaged};
         ncu->status == ROOF_OK && rf_wire_next(&field);)
        if (field.number == CUBIN && field.bytes.length)
            read_cubin(ncu, &report->modules.items[index], field.bytes);
        else if (field.number == FILES || field.number == FUNCTIONS)
            read_entries(report, &report->modules.items[index], field.bytes, field.number == FILES);
}
