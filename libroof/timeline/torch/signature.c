#include "timeline/torch/signature.h"

#include "base/number.h"

#include <math.h>

/* A name that ends in an underscore stands for all that start with it. */
static const rf_element_type types[] = {
    {"float", 4, RF_FP32, "fp32"},
    {"c10::BFloat16", 2, RF_BF16, "bf16"},
    {"c10::Half", 2, RF_FP16, "fp16"},
    {"double", 8, RF_FP64, "fp64"},
    {"c10::Float8_", 1, RF_FP8, "fp8"},
    {"c10::Float4_", 1, RF_FP4, "fp4"}, /* an element packs two */
    {"signed char", 1, RF_INT8, "int8"},
    {"unsigned char", 1, RF_INT8, "uint8"},
    {"bool", 1, RF_FP32, "bool"},
    {"short int", 2, RF_FP32, "int16"},
    {"short", 2, RF_FP32, "int16"},
    {"int", 4, RF_FP32, "int32"},
    {"unsigned int", 4, RF_FP32, "uint32"},
    {"long int", 8, RF_FP32, "int64"},
    {"long", 8, RF_FP32, "int64"},
    {"__int64", 8, RF_FP32, "int64"},
    {"long unsigned int", 8, RF_FP32, "uint64"},
    {"c10::complex<float>", 8, RF_FP32, "complex64"},
    {"c10::complex<double>", 16, RF_FP64, "complex128"},
};

const char *const rf_element_labels[] = {
    "fp64", "fp32",  "tf32",  "bf16",   "fp16",  "fp8",    "fp4",       "int8",       "uint8",
    "bool", "int16", "int32", "uint32", "int64", "uint64", "complex64", "complex128", NULL};

static const rf_element_type list_types[] = {{"", 4, RF_FP32, NULL}, {"", 2, RF_FP16, NULL}};

static const rf_element_type *type_named(rf_str name) {
    rf_str_take(&name, "struct "); /* as on Windows */
    for (const rf_element_type *type = types; type < types + RF_COUNT(types); type++)
        if (rf_str_ends(rf_str_of(type->name), "_") ? rf_str_starts(name, type->name)
                                                    : rf_str_equals(name, type->name))
            return type;
    return NULL;
}

/* Takes the next list in brackets off `*rest`, and gives what is inside it. */
static rf_str take_list(rf_str *rest) {
    size_t depth = 0, end = 0;
    for (bool closed = false; !closed && end < rest->length; end++) {
        depth += rest->data[end] == '[';
        closed = depth == 0 ? rest->data[end] == ';' : rest->data[end] == ']' && --depth == 0;
    }
    rf_str inside =
        end >= 2 && rest->data[0] == '[' ? (rf_str){rest->data + 1, end - 2} : rf_str_of("");
    *rest = rf_str_skip(*rest, end);
    return inside;
}

/* Returns how many there are, or RF_NOT_FOUND if they are too many or are no sizes. */
static size_t read_numbers(rf_str text, double *numbers) {
    size_t count = 0;
    for (rf_str item; text.length > 0 && rf_str_split(&text, ';', &item); count++)
        if (count == RF_MAX_RANK || !rf_number_take(&item, &numbers[count]) ||
            !(numbers[count] >= 0 && numbers[count] < 1e15))
            return RF_NOT_FOUND;
    return count;
}

static bool read_tensor(rf_torch_operand *operand, rf_str dims, rf_str strides) {
    double steps[RF_MAX_RANK];
    size_t rank = read_numbers(dims, operand->dims);
    if (rank == RF_NOT_FOUND)
        return false;
    bool strided = read_numbers(strides, steps) == rank;
    operand->rank = rank;
    operand->elements = operand->stored = 1;
    for (size_t i = 0; i < rank; i++) {
        operand->elements *= operand->dims[i];
        operand->stored *= strided && steps[i] == 0 ? fmin(1, operand->dims[i]) : operand->dims[i];
        if (strided && steps[i] == 1 && operand->dims[i] > 1)
            operand->inner = i;
    }
    return operand->elements < 1e18;
}

/* The profiler leaves a list of more than 30 tensors empty. */
static bool read_list(rf_torch_operand *operand, rf_str dims) {
    for (; dims.length > 0; operand->tensors++) {
        rf_torch_operand one = {0};
        if (!read_tensor(&one, take_list(&dims), rf_str_of("")))
            return false;
        operand->stored = operand->elements += one.elements;
    }
    return operand->tensors > 0;
}

static rf_str take_item(rf_str *rest, char separator) {
    rf_str item = rf_str_of("");
    rf_str_split(rest, separator, &item);
    return item;
}

void rf_signature_read(rf_str text, bool lists_are_half, rf_signature *signature) {
    rf_str parts[RF_SIGNATURE_PARTS];
    signature->name = take_item(&text, 0).data;
    for (size_t i = 0; i < RF_SIGNATURE_PARTS; i++)
        parts[i] = take_item(&text, 0);
    signature->count = 0;
    for (size_t i = 0; i < RF_MAX_INPUTS; i++) {
        rf_torch_operand *operand = &signature->inputs[i];
        *operand = (rf_torch_operand){.inner = RF_NOT_FOUND, .value = {"", 0}};
        if (parts[RF_SIGNATURE_DIMS].length == 0)
            continue;
        signature->count++;
        rf_str dims = take_list(&parts[RF_SIGNATURE_DIMS]);
        rf_str strides = take_list(&parts[RF_SIGNATURE_STRIDES]);
        rf_str type = take_item(&parts[RF_SIGNATURE_TYPES], ';');
        operand->value = take_item(&parts[RF_SIGNATURE_VALUES], ';');
        if (rf_str_equals(type, "TensorList"))
            operand->type = read_list(operand, dims) ? &list_types[lists_are_half] : NULL;
        else if (type_named(type) && read_tensor(operand, dims, strides))
            operand->type = type_named(type);
    }
}

double rf_operand_value(const rf_torch_operand *operand, size_t index) {
    rf_str rest = operand->value, item = rf_str_of("");
    rf_str_take(&rest, "[");
    for (size_t i = 0; i <= index && rest.length > 0; i++)
        item = rf_str_trim(take_item(&rest, ','));
    if (rf_str_starts(item, "True") || rf_str_starts(item, "False"))
        return item.data[0] == 'T';
    double value = NAN;
    return rf_number_take(&item, &value) && fabs(value) < 1e15 ? value : NAN;
}

bool rf_operands_match(const rf_torch_operand *a, const rf_torch_operand *b) {
    bool same = a->rank == b->rank && a->elements == b->elements;
    for (size_t i = 0; same && i < a->rank; i++)
        same = a->dims[i] == b->dims[i];
    return same;
}

void rf_signature_show(const rf_signature *signature, size_t count, bool repeats, rf_buffer *out) {
    const rf_torch_operand *shown = NULL;
    for (size_t i = 0; i < signature->count && i < count; i++) {
        const rf_torch_operand *operand = &signature->inputs[i];
        if (!operand->type || operand->rank + operand->tensors == 0 ||
            (shown && !repeats && rf_operands_match(shown, operand)))
            continue;
        rf_buffer_puts(out, shown ? ", " : "");
        shown = operand;
        if (operand->tensors)
            rf_buffer_printf(out, "%.0f in %zu tensor%s", operand->elements, operand->tensors,
                             operand->tensors > 1 ? "s" : "");
        for (size_t d = 0; d < operand->rank; d++)
            rf_buffer_printf(out, "%s%.0f", d ? "x" : "", operand->dims[d]);
    }
}
