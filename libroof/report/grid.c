#include "report/grid.h"

enum { MOST_FIELDS = 256 };

/* One example of each field that some record shows. */
typedef struct field_set {
    const roof_value *fields[MOST_FIELDS];
    size_t count;
} field_set;

bool rf_is_shown(const roof_value *field) {
    bool empty =
        field->type == ROOF_TYPE_UNKNOWN || (field->type == ROOF_TYPE_LIST && !field->count);
    return field->label && !(empty && (field->flags & RF_OPTIONAL));
}

bool rf_is_table(const roof_value *field) {
    return field->type == ROOF_TYPE_LIST && field->count && !(field->flags & RF_FINDINGS) &&
           field->items[0]->type == ROOF_TYPE_RECORD;
}

static bool is_same_field(const roof_value *a, const roof_value *b) {
    if (a->key || b->key)
        return a->key && b->key && strcmp(a->key, b->key) == 0;
    return a->label && b->label && strcmp(a->label, b->label) == 0;
}

/* A field that only a later record shows goes after its neighbour there. */
static void gather_shown(field_set *set, const roof_value *record, size_t most) {
    size_t next = 0;
    for (size_t i = 0; i < record->count; i++) {
        const roof_value *field = record->items[i];
        if (!rf_is_shown(field) || rf_is_table(field))
            continue;
        size_t at = 0;
        while (at < set->count && !is_same_field(set->fields[at], field))
            at++;
        if (at == set->count && set->count < most) {
            for (at = set->count++; at > next; at--)
                set->fields[at] = set->fields[at - 1];
            set->fields[at] = field;
        }
        next = at < set->count ? at + 1 : at;
    }
}

static void gather_keys(field_set *set, const roof_value *list, const char *keys) {
    rf_str rest = rf_str_of(keys), key;
    while (rf_str_word(&rest, &key) && set->count < RF_GRID_MAX_COLUMNS) {
        for (size_t i = 0; i < list->count; i++) {
            const roof_value *field = rf_field(list->items[i], key);
            if (field && (!field->label || rf_is_shown(field))) {
                set->fields[set->count++] = field;
                break;
            }
        }
    }
}

static rf_grid new_grid(rf_arena *arena, size_t rows, size_t columns) {
    rf_grid grid = {.columns = columns, .cells = rf_arena_new(arena, const char *, rows *columns)};
    grid.rows = grid.cells && columns ? rows : 0;
    return grid;
}

static const char *cell_text(rf_arena *arena, const roof_value *field, bool with_remark) {
    if (!field || (field->label && !rf_is_shown(field)))
        return "";
    const char *text = rf_value_show(arena, field);
    if (with_remark && field->remark && *field->remark)
        return rf_arena_printf(arena, "%s (%s)", text, field->remark);
    return text;
}

/* The record's field that matches `example`, or NULL. The rows of a long table are alike, so
 * `*place`, where the last search ended, is tried first. */
static const roof_value *counterpart(const roof_value *record, const roof_value *example,
                                     size_t *place) {
    if (*place >= record->count || record->items[*place]->key != example->key || !example->key)
        for (*place = 0; *place < record->count; ++*place)
            if (is_same_field(record->items[*place], example))
                break;
    return *place < record->count ? record->items[*place] : NULL;
}

/* Many cells repeat the one above, whose text then serves again. */
static bool look_alike(const roof_value *a, const roof_value *b) {
    return a && b &&
           (a == b ||
            (a->type == ROOF_TYPE_NUMBER && b->type == a->type && a->unit == b->unit &&
             a->number == b->number && !a->details && !b->details && !a->remark && !b->remark));
}

rf_grid rf_grid_of_rows(rf_arena *arena, const roof_value *list, const char *keys) {
    size_t most = rf_details_of(list)->most_rows;
    size_t count = most && most < list->count ? most : list->count;
    field_set set = {.count = 0};
    if (keys)
        gather_keys(&set, list, keys);
    for (size_t i = 0; !keys && i < count; i++)
        gather_shown(&set, list->items[i], RF_GRID_MAX_COLUMNS);
    rf_grid grid = new_grid(arena, count + 1, set.count);
    grid.rows_left_out = roof_value_count(list) - count;
    for (size_t column = 0; grid.rows && column < set.count; column++) {
        const roof_value *example = set.fields[column];
        grid.cells[column] = example->label ? example->label : example->key;
        const roof_value *above = NULL;
        for (size_t i = 0, place = 0; i < count; i++) {
            const roof_value *field = counterpart(list->items[i], example, &place);
            grid.cells[(i + 1) * set.count + column] = look_alike(field, above)
                                                           ? grid.cells[i * set.count + column]
                                                           : cell_text(arena, field, !keys);
            above = field;
            if (roof_value_type(field) == ROOF_TYPE_NUMBER)
                grid.numeric[column] = true;
            if (rf_details_of(field)->most_columns)
                grid.clipped_to[column] = field->details->most_columns;
        }
    }
    return grid;
}

rf_grid rf_grid_of_columns(rf_arena *arena, const roof_value *list, size_t first) {
    size_t count = list->count - first;
    if (count >= RF_GRID_MAX_COLUMNS)
        count = RF_GRID_MAX_COLUMNS - 1;
    field_set set = {.count = 0};
    for (size_t i = 0; i < count; i++)
        gather_shown(&set, list->items[first + i], MOST_FIELDS);
    rf_grid grid = new_grid(arena, set.count + 1, count + 1);
    for (size_t i = 0; grid.rows && i < count; i++) {
        const roof_value *record = list->items[first + i];
        grid.cells[i + 1] = rf_details_of(record)->title;
        for (size_t row = 0, place = 0; row < set.count; row++) {
            const char **cells = &grid.cells[(row + 1) * grid.columns];
            cells[0] = set.fields[row]->label;
            cells[i + 1] = cell_text(arena, counterpart(record, set.fields[row], &place), true);
        }
    }
    return grid;
}
