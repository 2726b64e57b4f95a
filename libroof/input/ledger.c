#include "input/ledger.h"

enum { ITEM_COLUMNS = 60 };

/* The entry with this source and text, made if there is none; NULL if memory ran out. */
static rf_ledger_entry *entry_for(rf_ledger *ledger, const char *source, const char *text) {
    rf_buffer key = {0};
    rf_buffer_add(&key, (rf_str){source, strlen(source) + 1});
    rf_buffer_puts(&key, text);
    size_t index = key.failed || ledger->failed ? RF_NOT_FOUND
                                                : rf_map_add(&ledger->index, rf_buffer_str(&key));
    rf_buffer_free(&key);
    if (index == RF_NOT_FOUND || (index == ledger->entries.count && !rf_push(&ledger->entries))) {
        ledger->failed = true;
        return NULL;
    }
    rf_ledger_entry *entry = &ledger->entries.items[index];
    entry->source = ledger->index.keys.items[index].data;
    entry->text = entry->source + strlen(source) + 1;
    return entry;
}

static void add_item(rf_ledger *ledger, rf_ledger_entry *entry, rf_str item) {
    item = rf_str_fit(item, ITEM_COLUMNS);
    for (size_t i = 0; i < entry->item_count; i++)
        if (rf_str_equals(item, entry->items[i]))
            return;
    if (entry->item_count == RF_LEDGER_NAMED_ITEMS)
        entry->unnamed_items++;
    else
        entry->items[entry->item_count++] = rf_arena_copy(&ledger->arena, item);
    ledger->failed = ledger->failed || ledger->arena.failed;
}

RF_PRINTF(3, 0)
static rf_ledger_entry *enter(rf_ledger *ledger, const char *source, const char *format,
                              va_list arguments) {
    if (!ledger)
        return NULL;
    rf_buffer text = {0};
    rf_buffer_vprintf(&text, format, arguments);
    ledger->failed = ledger->failed || text.failed;
    rf_ledger_entry *entry = entry_for(ledger, source, rf_buffer_text(&text));
    rf_buffer_free(&text);
    return entry;
}

RF_PRINTF(5, 0)
static rf_ledger_entry *enter_at(rf_ledger *ledger, const roof_input *input, size_t line,
                                 rf_str item, const char *format, va_list arguments) {
    rf_ledger_entry *entry = enter(ledger, input ? input->name : "", format, arguments);
    if (entry && line && line != entry->last_line) {
        entry->first_line = entry->lines++ ? entry->first_line : line;
        entry->last_line = line;
    }
    if (entry && item.length)
        add_item(ledger, entry, item);
    return entry;
}

void rf_ledger_skip(rf_ledger *ledger, const roof_input *input, size_t line, rf_str item,
                    const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    enter_at(ledger, input, line, item, format, arguments);
    va_end(arguments);
}

void rf_ledger_gap(rf_ledger *ledger, const roof_input *input, size_t line, rf_str item,
                   const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    rf_ledger_entry *entry = enter_at(ledger, input, line, item, format, arguments);
    va_end(arguments);
    if (entry)
        entry->is_gap = true;
}

void rf_ledger_doubt(rf_ledger *ledger, const roof_input *input, size_t line, const char *text) {
    if (!ledger || ledger->doubt)
        return;
    ledger->doubt = line ? rf_arena_printf(&ledger->arena, "%s:%zu: %s", input->name, line, text)
                         : rf_arena_printf(&ledger->arena, "%s: %s", input->name, text);
    ledger->failed = ledger->failed || ledger->arena.failed;
}

bool rf_ledger_check_end(rf_ledger *ledger, const roof_input *input) {
    if (!input->text.length || rf_str_ends(input->text, "\n"))
        return false;
    size_t lines = 0;
    for (rf_str rest = input->text, line; rf_str_split(&rest, '\n', &line);)
        lines++;
    rf_ledger_gap(ledger, input, lines, RF_NO_ITEM,
                  "the file stops in the middle of a line, so it seems to be cut short");
    return true;
}

void rf_ledger_vwarn(rf_ledger *ledger, const char *format, va_list arguments) {
    enter(ledger, "", format, arguments);
}

void rf_ledger_merge(rf_ledger *ledger, const rf_ledger *from) {
    if (!ledger || !from)
        return;
    if (from->doubt && !ledger->doubt)
        ledger->doubt = rf_arena_copy(&ledger->arena, rf_str_of(from->doubt));
    ledger->failed = ledger->failed || from->failed || ledger->arena.failed;
    for (size_t i = 0; i < from->entries.count; i++) {
        const rf_ledger_entry *theirs = &from->entries.items[i];
        size_t known = ledger->entries.count;
        rf_ledger_entry *ours = entry_for(ledger, theirs->source, theirs->text);
        if (!ours || ledger->entries.count == known)
            continue;
        *ours = (rf_ledger_entry){ours->source,
                                  ours->text,
                                  .unnamed_items = theirs->unnamed_items,
                                  .first_line = theirs->first_line,
                                  .last_line = theirs->last_line,
                                  .lines = theirs->lines,
                                  .is_gap = theirs->is_gap};
        for (size_t item = 0; item < theirs->item_count; item++)
            add_item(ledger, ours, rf_str_of(theirs->items[item]));
    }
}

bool rf_ledger_has_gap(const rf_ledger *ledger) {
    for (size_t i = 0; ledger && i < ledger->entries.count; i++)
        if (ledger->entries.items[i].is_gap)
            return true;
    return false;
}

void rf_ledger_describe(const rf_ledger_entry *entry, rf_buffer *out) {
    if (*entry->source && entry->lines)
        rf_buffer_printf(out, "%s:%zu: ", entry->source, entry->first_line);
    else if (*entry->source)
        rf_buffer_printf(out, "%s: ", entry->source);
    rf_buffer_puts(out, entry->text);
    for (size_t i = 0; i < entry->item_count; i++)
        rf_buffer_printf(out, "%s '%s'", i ? "," : ":", entry->items[i]);
    if (entry->unnamed_items)
        rf_buffer_printf(out, " and %zu more", entry->unnamed_items);
    if (entry->lines > 1)
        rf_buffer_printf(out, " (on %zu lines, up to line %zu)", entry->lines, entry->last_line);
}

void rf_ledger_free(rf_ledger *ledger) {
    free(ledger->entries.items);
    rf_map_free(&ledger->index);
    rf_arena_free(&ledger->arena);
    *ledger = (rf_ledger){0};
}
