/* What to say about a name that is not in the catalogue. A GPU of another generation is never
 * offered: its figures would give a wrong answer that looks right. */
#include "base/names.h"
#include "device/catalogue.h"

/* "RTX A4000 Laptop" has the letters "a" and the number 4000. */
typedef struct model {
    char letters[16];
    int number;
    bool ada;
} model;

static model model_of(rf_str name) {
    model found = {.ada = rf_str_contains_nocase(name, "ada")};
    name = rf_device_without_brand(name);
    if (rf_str_starts_nocase(name, "rtx") || rf_str_starts_nocase(name, "gtx"))
        name = rf_str_skip(name, 3);
    size_t at = 0, length = 0;
    for (; at < name.length && !rf_is_digit(name.data[at]); at++)
        if (rf_is_letter(name.data[at]) && length + 1 < sizeof found.letters)
            found.letters[length++] = rf_lower(name.data[at]);
    for (; at < name.length && rf_is_digit(name.data[at]) && found.number < 100000; at++)
        found.number = found.number * 10 + (name.data[at] - '0');
    return found;
}

static bool same_generation(const model *a, const model *b) {
    if (!a->number || !b->number) /* every generation has had a TITAN */
        return a->number == b->number && !rf_str_starts(rf_str_of(b->letters), "titan");
    if (strcmp(a->letters, b->letters) != 0)
        return false;
    if (strcmp(a->letters, "mi") == 0)
        return a->number / 50 == b->number / 50;
    if (a->letters[0]) /* the A of A100, the H of H200 */
        return true;
    /* Workstation cards have round numbers, which every generation uses again. */
    if (a->number % 500 == 0 || b->number % 500 == 0)
        return a->number % 500 == b->number % 500 && a->ada && b->ada;
    return a->number / 100 == b->number / 100;
}

static bool find_nearest(rf_str typed, bool same_number, char best[RF_NAME_SIZE]) {
    const model wanted = model_of(typed);
    rf_nearest nearest = {.typed = rf_device_without_brand(typed)};
    char offered[RF_NAME_SIZE];
    for (const rf_catalogue_entry *entry = rf_catalogue_at(0); entry->kind == RF_ENTRY_PRODUCTS;
         entry++) {
        rf_str names = rf_str_of(entry->names), name;
        while (rf_str_split(&names, '|', &name)) {
            const model own = model_of(name);
            if (!same_generation(&wanted, &own) || (same_number && own.number != wanted.number))
                continue;
            rf_format(offered, sizeof offered, "%.*s", RF_STR_ARGS(rf_device_without_brand(name)));
            rf_nearest_offer(&nearest, offered);
            if (nearest.best == offered)
                nearest.best = memcpy(best, offered, RF_NAME_SIZE);
        }
    }
    return nearest.best != NULL;
}

static bool is_laptop(rf_str name) {
    static const char *const WORDS[] = {"laptop", "mobile", "max-q", "notebook"};
    for (size_t i = 0; i < RF_COUNT(WORDS); i++)
        if (rf_str_contains_nocase(name, WORDS[i]))
            return true;
    return false;
}

roof_status rf_refuse_product(rf_str typed, roof_error *error) {
    typed = rf_str_fit(typed, 100);
    if (is_laptop(typed))
        return rf_fail(error,
                       "unknown device '%.*s'; it is not the desktop card of that name, so add it "
                       "with `roofcalc devices --import` from a profile or deviceQuery's output",
                       RF_STR_ARGS(typed));
    if (rf_str_contains_nocase(typed, "MIG"))
        return rf_fail(error,
                       "unknown device '%.*s'; a MIG slice is only a part of its GPU, so add it "
                       "with `roofcalc devices --import` from a profile or deviceQuery's output",
                       RF_STR_ARGS(typed));
    const rf_listing listing = rf_listing_of(typed);
    const rf_str bare = rf_str_of(listing.model);
    if ((listing.form || !isnan(listing.gigabytes)) && rf_catalogue_find(bare))
        return rf_fail(error,
                       "unknown device '%.*s'; no built-in %s has that memory size and form, so "
                       "add it with `roofcalc devices --import` from a profile or deviceQuery's "
                       "output",
                       RF_STR_ARGS(typed), listing.model);
    char best[RF_NAME_SIZE] = "";
    bool near = find_nearest(bare, true, best) || find_nearest(bare, false, best);
    return rf_fail(
        error,
        "unknown device '%.*s'%s%s%s `roofcalc devices` lists them, and `roofcalc devices "
        "--import` adds yours from a profile or deviceQuery's output",
        RF_STR_ARGS(typed), near ? "; did you mean '" : ";", best, near ? "'?" : "");
}
