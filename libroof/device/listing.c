/* A product as clouds and shops list it: its model, with a memory size and a form in any order. */
#include "device/catalogue.h"
#include "device/open.h"

#include "base/names.h"
#include "base/number.h"

static bool is_separator(char c) {
    return c && strchr(" -_():/", c);
}

static bool take_word(rf_str *rest, rf_str *word) {
    while (rest->length && is_separator(rest->data[0]))
        *rest = rf_str_skip(*rest, 1);
    size_t length = 0;
    while (length < rest->length && !is_separator(rest->data[length]))
        length++;
    *word = rf_str_head(*rest, length);
    *rest = rf_str_skip(*rest, length);
    return length > 0;
}

/* "80GB", "80G", or "80" with "GB" next. */
static bool take_size(rf_str word, rf_str *rest, double *gigabytes) {
    double number;
    rf_str after = *rest, unit;
    if (!rf_is_digit(word.data[0]) || !rf_number_take(&word, &number))
        return false;
    if (!word.length && take_word(&after, &unit) && rf_str_equals_nocase(unit, "gb"))
        *rest = after;
    else if (!rf_str_equals_nocase(word, "gb") && !rf_str_equals_nocase(word, "g"))
        return false;
    *gigabytes = number;
    return true;
}

static bool take_form(rf_str word, rf_listing *listing) {
    bool numbered = word.length == 4 && rf_is_digit(word.data[3]);
    bool sxm = rf_str_starts_nocase(word, "sxm") && (word.length == 3 || numbered);
    if (!sxm && !rf_str_equals_nocase(word, "pcie"))
        return false;
    listing->form = sxm ? RF_SXM_MODULE : RF_PCIE_CARD;
    listing->socket = sxm && numbered ? word.data[3] - '0' : 0;
    return true;
}

rf_listing rf_listing_of(rf_str name) {
    static const char *const FILLERS[] = {"tensor", "core", "gpu", NULL};
    rf_listing listing = {.gigabytes = NAN};
    rf_str word;
    for (size_t length = 0; length < sizeof listing.model && take_word(&name, &word);) {
        bool qualifies = (isnan(listing.gigabytes) && take_size(word, &name, &listing.gigabytes)) ||
                         (!listing.form && take_form(word, &listing));
        if (!qualifies && rf_name_index(word, FILLERS) == RF_NOT_FOUND)
            length += rf_format(listing.model + length, sizeof listing.model - length, "%s%.*s",
                                length ? " " : "", RF_STR_ARGS(word));
    }
    return listing;
}

static bool has_model(const rf_catalogue_entry *entry, rf_str model) {
    rf_str names = rf_str_of(entry->names), name;
    while (rf_str_split(&names, '|', &name))
        if (rf_device_name_matches(model, rf_str_of(rf_listing_of(name).model)))
            return true;
    return false;
}

/* Where its name gives no form, a product is a card if it has no link of its own, or if it is an
 * NVL, whose link is a bridge between cards. */
static rf_listing listing_of_product(const roof_device *product) {
    rf_listing listing = rf_listing_of(rf_str_of(product->name));
    listing.gigabytes = product->memory_size / 1e9;
    bool module = product->gpu_link_bandwidth > 0 && !strstr(product->name, "NVL");
    if (!listing.form)
        listing.form = module ? RF_SXM_MODULE : RF_PCIE_CARD;
    return listing;
}

static bool fits(const rf_listing *wanted, const rf_listing *own) {
    return (isnan(wanted->gigabytes) || wanted->gigabytes == own->gigabytes) &&
           (!wanted->form || wanted->form == own->form) &&
           (!wanted->socket || !own->socket || wanted->socket == own->socket);
}

static int likeness(const rf_listing *a, const rf_listing *b) {
    return (a->gigabytes == b->gigabytes) + (a->form == b->form) + (a->socket == b->socket);
}

/* What the name leaves open is as on the product that the bare model means. */
roof_status rf_catalogue_find_listed(rf_str name, const rf_catalogue_entry **found,
                                     roof_error *error) {
    const rf_listing wanted = rf_listing_of(name);
    const rf_catalogue_entry *plain = rf_catalogue_find(rf_str_of(wanted.model));
    roof_device product;
    rf_listing usual = {.gigabytes = NAN};
    if (plain) {
        RF_TRY(rf_device_builtin(rf_str_of(plain->id), &product, error));
        usual = listing_of_product(&product);
    }
    *found = NULL;
    int best = -1;
    for (const rf_catalogue_entry *entry = rf_catalogue_at(0); entry->kind == RF_ENTRY_PRODUCTS;
         entry++) {
        if (!has_model(entry, rf_str_of(wanted.model)))
            continue;
        RF_TRY(rf_device_builtin(rf_str_of(entry->id), &product, error));
        const rf_listing own = listing_of_product(&product);
        if (fits(&wanted, &own) && likeness(&own, &usual) > best) {
            best = likeness(&own, &usual);
            *found = entry;
        }
    }
    return ROOF_OK;
}
