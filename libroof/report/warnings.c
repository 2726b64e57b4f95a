/* From a report's ledger to its warnings. */
#include "report/tree.h"

enum { MOST_WARNINGS = 50 };

rf_ledger *rf_report_ledger(roof_report *report) {
    return report ? &report->ledger : NULL;
}

void rf_warn(roof_report *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    rf_ledger_vwarn(rf_report_ledger(report), format, arguments);
    va_end(arguments);
}

/* Gaps come first, so that the limit hides them last. */
void rf_finish_warnings(roof_report *report) {
    const rf_ledger *ledger = &report->ledger;
    rf_buffer text = {0};
    for (int gaps = 1; gaps >= 0; gaps--) {
        for (size_t i = 0; i < ledger->entries.count; i++) {
            const rf_ledger_entry *entry = &ledger->entries.items[i];
            if (entry->is_gap != gaps || report->warnings->count == MOST_WARNINGS)
                continue;
            rf_buffer_truncate(&text, 0);
            rf_ledger_describe(entry, &text);
            roof_value *warning = rf_text(report->warnings, NULL, NULL, rf_buffer_text(&text));
            if (warning && gaps)
                warning->flags |= RF_LEADS;
        }
    }
    if (ledger->entries.count > MOST_WARNINGS)
        rf_textf(report->warnings, NULL, NULL, "%zu more warnings are not shown",
                 ledger->entries.count - MOST_WARNINGS);
    if (rf_ledger_has_gap(ledger))
        report->gap = roof_value_text(roof_value_at(report->warnings, 0));
    if (ledger->doubt)
        report->doubt = rf_arena_copy(&report->arena, rf_str_of(ledger->doubt));
    if (text.failed)
        rf_report_out_of_memory(report);
    rf_buffer_free(&text);
    rf_ledger_free(&report->ledger);
}
