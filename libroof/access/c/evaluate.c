/* A value is held in 64 bits: zero-extended if its type is unsigned, and exact if it is int. */
#include "access/c/tree.h"

#include "base/number.h"

#include <inttypes.h>

/* An unsigned index this close to 2^32 came from a subtraction, not from a 16 GB array. */
enum { WRAP_MARGIN = 1 << 24 };

static bool is_uint(rf_c_integer type) {
    return type == RF_C_UINT || type == RF_C_BUILTIN_UINT;
}

static int64_t convert(int64_t value, rf_c_integer type) {
    return is_uint(type) ? (int64_t)(uint32_t)value : value;
}

static bool is_less(int64_t a, int64_t b, rf_c_integer type) {
    return type == RF_C_ULONG ? (uint64_t)a < (uint64_t)b : a < b;
}

static const char *const overflow = "the arithmetic overflows 64 bits";

/* These return the fault, or NULL. */

static const char *divide(rf_c_op op, rf_c_integer type, int64_t a, int64_t b, int64_t *result) {
    if (b == 0)
        return "division by zero";
    if (type == RF_C_ULONG)
        *result =
            (int64_t)(op == RF_C_DIVIDE ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b);
    else if (a == INT64_MIN && b == -1)
        return overflow;
    else
        *result = op == RF_C_DIVIDE ? a / b : a % b;
    return NULL;
}

static const char *shift(rf_c_op op, rf_c_integer type, int64_t a, int64_t b, int64_t *result) {
    if (b < 0 || b >= (type >= RF_C_LONG ? 64 : 32))
        return "a shift by a negative count, or by the type's width or more";
    if (op == RF_C_SHIFT_RIGHT) {
        *result = type == RF_C_ULONG ? (int64_t)((uint64_t)a >> b) : a >> b;
        return NULL;
    }
    *result = (int64_t)((uint64_t)a << b);
    return (type == RF_C_INT || type == RF_C_LONG) && *result >> b != a ? overflow : NULL;
}

static int64_t apply_faultless(rf_c_op op, rf_c_integer type, int64_t a, int64_t b) {
    switch (op) {
    case RF_C_AND:
        return a & b;
    case RF_C_OR:
        return a | b;
    case RF_C_XOR:
        return a ^ b;
    case RF_C_MIN:
        return is_less(a, b, type) ? a : b;
    case RF_C_MAX:
        return is_less(a, b, type) ? b : a;
    case RF_C_LESS:
        return is_less(a, b, type);
    case RF_C_LESS_EQUAL:
        return !is_less(b, a, type);
    case RF_C_GREATER:
        return is_less(b, a, type);
    case RF_C_GREATER_EQUAL:
        return !is_less(a, b, type);
    case RF_C_EQUAL:
        return a == b;
    default:
        return a != b;
    }
}

static const char *apply(rf_c_op op, rf_c_integer type, int64_t a, int64_t b, int64_t *result) {
    const char *carried = type == RF_C_INT || type == RF_C_LONG ? overflow : NULL;
    switch (op) {
    case RF_C_ADD:
        return __builtin_add_overflow(a, b, result) ? carried : NULL;
    case RF_C_SUBTRACT:
        return __builtin_sub_overflow(a, b, result) ? carried : NULL;
    case RF_C_MULTIPLY:
        return __builtin_mul_overflow(a, b, result) ? carried : NULL;
    case RF_C_DIVIDE:
    case RF_C_REMAINDER:
        return divide(op, type, a, b, result);
    case RF_C_SHIFT_LEFT:
    case RF_C_SHIFT_RIGHT:
        return shift(op, type, a, b, result);
    default:
        *result = apply_faultless(op, type, a, b);
        return NULL;
    }
}

static bool evaluate_binary(const rf_c_node *node, const rf_c_warp *warp, uint32_t active,
                            int64_t *values, rf_c_outcome *outcome) {
    int64_t right[RF_WARP_SIZE];
    if (!rf_c_evaluate(node->right, warp, active, right, outcome))
        return false;
    rf_c_integer type = node->type;
    if (node->op >= RF_C_LESS)
        type = node->left->type > node->right->type ? node->left->type : node->right->type;
    RF_EACH_LANE(lane, active) {
        int64_t result = 0;
        const char *fault =
            apply(node->op, type, convert(values[lane], type), convert(right[lane], type), &result);
        if (fault) {
            rf_format(outcome->fault, sizeof outcome->fault, "%s", fault);
            outcome->lane = lane;
            return false;
        }
        outcome->int_overflowed |= type == RF_C_INT && result != (int32_t)result;
        values[lane] = convert(result, type);
    }
    return true;
}

/* Each side is evaluated only in the lanes that take it, so it may guard a division. */
static bool evaluate_choice(const rf_c_node *node, const rf_c_warp *warp, uint32_t active,
                            int64_t *values, rf_c_outcome *outcome) {
    int64_t otherwise[RF_WARP_SIZE];
    uint32_t taken = rf_c_true_lanes(values, active);
    if (!rf_c_evaluate(node->right, warp, taken, values, outcome) ||
        !rf_c_evaluate(node->otherwise, warp, active & ~taken, otherwise, outcome))
        return false;
    RF_EACH_LANE(lane, active) {
        values[lane] =
            convert(rf_lane_active(taken, lane) ? values[lane] : otherwise[lane], node->type);
    }
    return true;
}

static bool check_bound(const rf_c_node *node, uint32_t active, int64_t *values,
                        rf_c_outcome *outcome) {
    RF_EACH_LANE(lane, active) {
        bool wrapped = is_uint(node->left->type) && values[lane] > UINT32_MAX - WRAP_MARGIN;
        if (wrapped)
            values[lane] -= INT64_C(1) << 32;
        outcome->index_wrapped |= wrapped;
        if (node->value && (values[lane] < 0 || values[lane] >= node->value)) {
            rf_format(outcome->fault, sizeof outcome->fault,
                      "index %" PRId64 " is outside the bound %" PRId64 " of %s", values[lane],
                      node->value, node->name);
            outcome->lane = lane;
            return false;
        }
    }
    return true;
}

static void cast(int64_t bits, uint32_t active, int64_t *values) {
    int64_t dropped = 64 - (bits < 0 ? -bits : bits);
    RF_EACH_LANE(lane, active) {
        uint64_t raised = (uint64_t)values[lane] << dropped;
        values[lane] = bits < 0 ? (int64_t)raised >> dropped : (int64_t)(raised >> dropped);
    }
}

static void evaluate_leaf(const rf_c_node *node, const rf_c_warp *warp, int64_t *values) {
    if (node->uses & RF_C_PER_LANE) {
        for (size_t lane = 0; lane < RF_WARP_SIZE; lane++)
            values[lane] = warp->thread[node->value][lane];
        return;
    }
    int64_t value = node->op == RF_C_CONSTANT ? node->value : warp->value[node->value];
    for (size_t lane = 0; lane < RF_WARP_SIZE; lane++)
        values[lane] = value;
}

static bool evaluate_operator(const rf_c_node *node, const rf_c_warp *warp, uint32_t active,
                              int64_t *values, rf_c_outcome *outcome) {
    if (!rf_c_evaluate(node->left, warp, active, values, outcome))
        return false;
    switch (node->op) {
    case RF_C_CAST:
        cast(node->value, active, values);
        return true;
    case RF_C_BOUND:
        return check_bound(node, active, values, outcome);
    case RF_C_CHOICE:
        return evaluate_choice(node, warp, active, values, outcome);
    default:
        return evaluate_binary(node, warp, active, values, outcome);
    }
}

bool rf_c_evaluate(const rf_c_node *node, const rf_c_warp *warp, uint32_t active, int64_t *values,
                   rf_c_outcome *outcome) {
    if (!node->left)
        evaluate_leaf(node, warp, values);
    if (!node->left || !active)
        return true;
    if (node->uses & RF_C_PER_LANE)
        return evaluate_operator(node, warp, active, values, outcome);

    /* One lane stands for all. */
    int first = __builtin_ctz(active);
    if (!evaluate_operator(node, warp, UINT32_C(1) << first, values, outcome))
        return false;
    RF_EACH_LANE(lane, active) {
        values[lane] = values[first];
    }
    return true;
}

uint32_t rf_c_true_lanes(const int64_t *values, uint32_t active) {
    uint32_t lanes = 0;
    RF_EACH_LANE(lane, active) {
        lanes |= (uint32_t)(values[lane] != 0) << lane;
    }
    return lanes;
}
