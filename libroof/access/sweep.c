/* Evaluating an access over the warps, blocks and iterations of a launch. */
#include "access/pattern.h"

#include "base/number.h"

#include <inttypes.h>

/* Work is requests times the nodes that each evaluates. Past an access's budget, blocks and
 * iterations are sampled. The limit, on all accesses together, is for when even their ends are too
 * much. */
#define WORK_BUDGET 0x1p20
#define WORK_LIMIT 0x1p25
enum { COUNTING_WORK = 8, MAX_AXES = 3 + RF_C_MAX_LOOPS };

/* A block index or a loop. Both ends are evaluated, and `inner` of the values between them. */
typedef struct axis {
    rf_c_variable variable;
    const rf_c_loop *loop; /* NULL for a block index */
    int64_t count, inner;
    int64_t longest; /* the most iterations seen, of a loop whose bounds vary */
} axis;

typedef struct walk {
    rf_sweep *sweep;
    axis axes[MAX_AXES];
    size_t axis_count;
    rf_warp_request request;
    uint32_t present; /* the lanes that the block has in this warp, and that the loops keep */
    roof_error *error;
} walk;

static int64_t points_of(const axis *along) {
    return along->count < along->inner + 2 ? along->count : along->inner + 2;
}

/* Inner points are evenly spread, each moved to its own remainder modulo their number, which is a
 * power of two: alignment repeats with such a period, and an even spread alone could miss it. */
static int64_t position_of(const axis *along, int64_t point, double *weight) {
    int64_t inner = along->inner, between = along->count - 2;
    if (between <= inner || point == 0)
        return point;
    if (point > inner)
        return along->count - 1;
    *weight *= (double)between / (double)inner;
    int64_t even = 1 + (point - 1) * between / inner;
    int64_t position = even + ((point - even) & (inner - 1));
    return position > between ? position - inner : position;
}

/* Halves the longest axis, if there is one left to shorten. */
static bool thin(walk *w) {
    axis *longest = NULL;
    for (axis *along = w->axes; along < w->axes + w->axis_count; along++)
        if (along->inner > 1 && (!longest || points_of(along) > points_of(longest)))
            longest = along;
    if (longest)
        longest->inner /= 2;
    return longest != NULL;
}

static double work_of(const walk *w) {
    const rf_pattern *pattern = w->sweep->pattern;
    const rf_access *access = w->sweep->access;
    double work = access->place.offset->cost + COUNTING_WORK * access->pieces;
    work += access->place.guard ? access->place.guard->cost : 0;
    for (size_t i = 0; i < pattern->query.condition_count; i++)
        work += pattern->conditions[i]->cost;
    for (const axis *along = w->axes; along < w->axes + w->axis_count; along++)
        work += along->loop && along->loop->span ? along->loop->span->cost : 0;
    for (size_t i = 0; i < w->axis_count; i++)
        work *= (double)points_of(&w->axes[i]);
    return work * (double)rf_variable_extent(pattern, RF_C_WARP);
}

static roof_status plan(walk *w) {
    rf_sweep *sweep = w->sweep;
    const rf_pattern *pattern = sweep->pattern;
    uint32_t uses = rf_access_uses(pattern, sweep->access);
    for (rf_c_variable v = RF_C_BLOCK_X; v < RF_C_BLOCK_DIM_X; v++) {
        if (!(uses & RF_C_BIT(v)))
            continue;
        axis along = {v, NULL, rf_variable_extent(pattern, v), 1};
        if (v >= RF_C_FIRST_LOOP)
            along.loop = &pattern->scope.loops[v - RF_C_FIRST_LOOP];
        while (along.inner < along.count - 2)
            along.inner *= 2;
        w->axes[w->axis_count++] = along;
    }
    double limit = WORK_LIMIT / (double)pattern->access_count;
    while (work_of(w) > fmin(WORK_BUDGET, limit / 2) && thin(w))
        continue;
    if (work_of(w) > limit)
        return rf_fail_limit(w->error, NULL, 0,
                             "%.200s is past the limit on work, even at the ends of its loops; fix "
                             "some of them with -D, or give fewer accesses",
                             sweep->access->text);
    return ROOF_OK;
}

static void note_coverage(walk *w) {
    rf_sweep *sweep = w->sweep;
    for (axis *along = w->axes; along < w->axes + w->axis_count; along++) {
        along->count = along->longest ? along->longest : along->count;
        *(along->loop ? &sweep->iterations : &sweep->blocks) *= (double)along->count;
        *(along->loop ? &sweep->evaluated_iterations : &sweep->evaluated_blocks) *=
            (double)points_of(along);
    }
}

rf_launch_point rf_launch_point_of(const rf_pattern *pattern, const rf_access *access,
                                   const rf_c_warp *variables) {
    rf_launch_point point = {""};
    uint32_t uses = rf_access_uses(pattern, access);
    const int64_t *value = variables->value;
    size_t length = 0;
    if (uses & RF_C_BLOCK_INDEX)
        length = rf_format(point.text, sizeof point.text,
                           " of block (%" PRId64 ", %" PRId64 ", %" PRId64 ")", value[RF_C_BLOCK_X],
                           value[RF_C_BLOCK_Y], value[RF_C_BLOCK_Z]);
    const char *joint = " at ";
    for (size_t i = 0; i < pattern->scope.loop_count && length < sizeof point.text; i++) {
        if (!(uses & RF_C_BIT(RF_C_FIRST_LOOP + i)))
            continue;
        const rf_c_loop *loop = &pattern->scope.loops[i];
        length += rf_format(point.text + length, sizeof point.text - length,
                            loop->start ? "%s%s=start%+" PRId64 : "%s%s=%" PRId64, joint,
                            loop->name, value[RF_C_FIRST_LOOP + i]);
        joint = ", ";
    }
    return point;
}

static roof_status fail_in_thread(const walk *w, const char *what, uint32_t lane,
                                  const char *advice) {
    const rf_c_warp *variables = &w->request.variables;
    return rf_fail(w->error, "%.200s: %s, in thread (%d, %d, %d)%s%s", what,
                   w->sweep->outcome.fault, variables->thread[RF_C_THREAD_X][lane],
                   variables->thread[RF_C_THREAD_Y][lane], variables->thread[RF_C_THREAD_Z][lane],
                   rf_launch_point_of(w->sweep->pattern, w->sweep->access, variables).text, advice);
}

/* Pointer arithmetic and vectors can leave an array although every subscript is within it. */
static roof_status check_offset(walk *w, uint32_t lane, int64_t offset) {
    const rf_access *access = w->sweep->access;
    const rf_c_array *array = access->place.array;
    char *fault = w->sweep->outcome.fault;
    size_t room = sizeof w->sweep->outcome.fault;
    if (offset < -RF_C_MAX_BYTES || offset > RF_C_MAX_BYTES)
        rf_format(fault, room, "byte %" PRId64 " is beyond any GPU's memory", offset);
    else if (array->type->size && (offset < 0 || offset + access->type->size > array->type->size))
        rf_format(fault, room, "bytes %" PRId64 " to %" PRId64 " are outside the %" PRId64 " of %s",
                  offset, offset + access->type->size - 1, array->type->size, array->label);
    else if (offset & (access->width - 1))
        rf_format(fault, room,
                  "byte %" PRId64 " is misaligned: an access of %" PRIu32
                  " bytes must start at a multiple of that",
                  offset, access->width);
    else
        return ROOF_OK;
    return fail_in_thread(w, access->text, lane, "");
}

static void visit_pieces(rf_sweep *sweep, rf_warp_request *request) {
    for (uint32_t piece = 0; piece < sweep->access->pieces; piece++) {
        for (size_t lane = 0; piece && lane < RF_WARP_SIZE; lane++)
            request->warp.addresses[lane] += request->warp.width;
        sweep->visit(request, sweep->context);
        sweep->requests++;
    }
}

static roof_status mask_lanes(walk *w, const rf_c_node *condition, const char *text,
                              uint32_t *active) {
    int64_t values[RF_WARP_SIZE];
    if (!rf_c_evaluate(condition, &w->request.variables, *active, values, &w->sweep->outcome))
        return fail_in_thread(w, text, w->sweep->outcome.lane, "");
    *active = rf_c_true_lanes(values, *active);
    return ROOF_OK;
}

static roof_status evaluate(walk *w) {
    rf_sweep *sweep = w->sweep;
    const rf_pattern *pattern = sweep->pattern;
    rf_warp_request *request = &w->request;
    int64_t values[RF_WARP_SIZE];
    uint32_t active = w->present;
    for (size_t i = 0; i < pattern->query.condition_count; i++)
        RF_TRY(mask_lanes(w, pattern->conditions[i], pattern->query.conditions[i], &active));
    if (sweep->access->place.guard)
        RF_TRY(mask_lanes(w, sweep->access->place.guard, sweep->access->text, &active));
    if (!active)
        return ROOF_OK;
    if (!rf_c_evaluate(sweep->access->place.offset, &request->variables, active, values,
                       &sweep->outcome))
        return fail_in_thread(w, sweep->access->text, sweep->outcome.lane,
                              "; if the kernel skips that thread, say so with --if");
    if (sweep->access->kind == ROOF_ACCESS_LDMATRIX && !rf_gives_matrix_rows(active))
        return rf_fail(w->error,
                       "%.200s: ldmatrix takes its rows from lanes 0-7, 0-15 or 0-31, not %s",
                       sweep->access->text, rf_lanes_show(active).text);
    RF_EACH_LANE(lane, active) {
        RF_TRY(check_offset(w, lane, values[lane]));
        request->warp.addresses[lane] = (uint64_t)values[lane];
    }
    request->warp.active = active;
    visit_pieces(sweep, request);
    return ROOF_OK;
}

/* Threads fill warps in the order x, y, z. */
static void enter_warp(walk *w, uint32_t warp) {
    roof_shape block = w->sweep->block;
    rf_c_warp *variables = &w->request.variables;
    uint32_t fastest = w->sweep->exchanged ? block.y : block.x, plane = block.x * block.y;
    variables->value[RF_C_WARP] = warp;
    w->present = 0;
    for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++) {
        uint32_t thread = warp * RF_WARP_SIZE + lane;
        variables->thread[w->sweep->exchanged][lane] = (int32_t)(thread % fastest);
        variables->thread[!w->sweep->exchanged][lane] = (int32_t)(thread % plane / fastest);
        variables->thread[RF_C_THREAD_Z][lane] = (int32_t)(thread / plane);
        variables->thread[RF_C_LANE][lane] = (int32_t)lane;
        w->present |= (uint32_t)(thread < plane * block.z) << lane;
    }
}

/* The iterations of each lane in a loop whose bounds vary, and in `*most` those of the warp. */
static roof_status count_trips(walk *w, const rf_c_loop *loop, int64_t *trips, int64_t *most) {
    if (!rf_c_evaluate(loop->span, &w->request.variables, w->present, trips, &w->sweep->outcome))
        return fail_in_thread(w, loop->name, w->sweep->outcome.lane, "");
    *most = 0;
    RF_EACH_LANE(lane, w->present) {
        if (trips[lane] / imaxabs(loop->step) >= RF_C_MAX_ITERATIONS)
            return rf_fail_limit(w->error, NULL, 0,
                                 "the loop over %.60s is past the limit of %d iterations; check "
                                 "--block and --grid",
                                 loop->name, RF_C_MAX_ITERATIONS);
        trips[lane] = trips[lane] < 0 ? 0 : trips[lane] / imaxabs(loop->step) + 1;
        *most = trips[lane] > *most ? trips[lane] : *most;
    }
    return ROOF_OK;
}

static uint32_t lanes_still_looping(const int64_t *trips, uint32_t lanes, int64_t iteration) {
    uint32_t looping = 0;
    RF_EACH_LANE(lane, lanes) {
        looping |= (uint32_t)(iteration < trips[lane]) << lane;
    }
    return looping;
}

static roof_status walk_axes(walk *w, size_t level, double weight) {
    if (level == w->axis_count) {
        w->request.weight = weight;
        return evaluate(w);
    }
    axis along = w->axes[level];
    const uint32_t present = w->present;
    const bool varies = along.loop && along.loop->span;
    int64_t trips[RF_WARP_SIZE];
    if (varies)
        RF_TRY(count_trips(w, along.loop, trips, &along.count));
    if (varies && along.count > along.longest)
        w->axes[level].longest = along.count;
    for (int64_t point = 0; point < points_of(&along); point++) {
        double own = weight;
        int64_t position = position_of(&along, point, &own);
        w->request.variables.value[along.variable] =
            along.loop ? rf_c_loop_value(along.loop, position) : position;
        w->present = varies ? lanes_still_looping(trips, present, position) : present;
        RF_TRY(walk_axes(w, level + 1, own));
    }
    w->present = present;
    return ROOF_OK;
}

roof_status rf_sweep_run(rf_sweep *sweep, roof_error *error) {
    const rf_pattern *pattern = sweep->pattern;
    walk w = {.sweep = sweep, .error = error};
    w.request = (rf_warp_request){pattern->listed, pattern->scope.launch, 1};
    w.request.warp.size = sizeof w.request.warp;
    w.request.warp.width = sweep->access->width;
    w.request.warp.access = sweep->access->kind;
    sweep->blocks = sweep->evaluated_blocks = sweep->iterations = sweep->evaluated_iterations = 1;
    if (pattern->form == RF_FORM_ADDRESSES) {
        visit_pieces(sweep, &w.request);
        return ROOF_OK;
    }

    RF_TRY(plan(&w));
    w.request.variables.value[RF_C_BLOCK_DIM_X] = sweep->block.x;
    w.request.variables.value[RF_C_BLOCK_DIM_X + 1] = sweep->block.y;
    for (uint32_t warp = 0; warp * RF_WARP_SIZE < sweep->block.x * sweep->block.y * sweep->block.z;
         warp++) {
        enter_warp(&w, warp);
        RF_TRY(walk_axes(&w, 0, 1));
    }
    note_coverage(&w);
    if (sweep->requests == 0)
        return rf_fail(error,
                       "%.200s: the condition holds in none of the threads that were evaluated",
                       sweep->access->text);
    return ROOF_OK;
}
