/* The SQLite export. A table exists only if the run had events of its kind. */
#include "timeline/read/database.h"
#include "timeline/read/memo.h"
#include "timeline/read/read.h"

#define KERNELS "CUPTI_ACTIVITY_KIND_KERNEL"
#define GRAPHS "CUPTI_ACTIVITY_KIND_GRAPH_TRACE"
#define COPIES "CUPTI_ACTIVITY_KIND_MEMCPY"
#define MEMSETS "CUPTI_ACTIVITY_KIND_MEMSET"
#define CALLS "CUPTI_ACTIVITY_KIND_RUNTIME"
#define RANGES "NVTX_EVENTS"
#define GPUS "TARGET_INFO_GPU"
#define GPU_COLUMNS "?id ?name ?smCount ?computeMajor ?computeMinor"

/* Every table of GPU activities is read with these columns first. */
#define ACTIVITY "start end ?deviceId ?streamId ?correlationId ?globalPid "
enum { START, END, DEVICE, STREAM, CORRELATION, GLOBAL_PID, OWN_COLUMNS };

typedef struct reader {
    rf_database database;
    rf_run *run;
    rf_memo gpus;               /* (process, CUDA's number for a GPU) to the system's number */
    rf_memo streams;            /* (process, CUDA's number for a GPU, stream) to an index */
    rf_memo threads;            /* (process, thread) to an index */
    rf_memo kernels, functions; /* an id in StringIds to an index */
} reader;

static uint32_t unsigned_at(rf_sql_row row, int column) {
    return (uint32_t)sqlite3_value_int64(row[column]);
}

static double positive_at(rf_sql_row row, int column) {
    int64_t value = sqlite3_value_int64(row[column]);
    return value > 0 ? (double)value : ROOF_UNKNOWN;
}

static roof_shape shape_at(rf_sql_row row, int column) {
    return (roof_shape){unsigned_at(row, column), unsigned_at(row, column + 1),
                        unsigned_at(row, column + 2)};
}

static rf_interval time_of(rf_sql_row row) {
    return (rf_interval){sqlite3_value_int64(row[START]), sqlite3_value_int64(row[END])};
}

/* A global id packs the machine, 24 bits of process and 24 of thread. */
static rf_thread thread_at(rf_sql_row row, int column) {
    uint64_t id = (uint64_t)sqlite3_value_int64(row[column]);
    return (rf_thread){(uint32_t)(id >> 24) & 0xFFFFFF, (uint32_t)id & 0xFFFFFF};
}

/* Under CUDA_VISIBLE_DEVICES, each process calls its own GPU 0. */
static roof_status read_numbering(rf_sql_row row, void *context, roof_error *error) {
    reader *from = context;
    rf_memo_key key = {unsigned_at(row, 0), unsigned_at(row, 1)};
    if (sqlite3_value_type(row[1]) == SQLITE_NULL || sqlite3_value_type(row[2]) == SQLITE_NULL)
        return ROOF_OK;
    return rf_memo_remember(&from->gpus, key, unsigned_at(row, 2), error);
}

static rf_device_facts facts_of(rf_sql_row row, rf_arena *arena) {
    rf_device_facts facts = rf_device_facts_init();
    facts.name = rf_str_of(rf_arena_copy(arena, rf_sql_text(row[1])));
    facts.sms = positive_at(row, 2);
    uint32_t major = unsigned_at(row, 3), minor = unsigned_at(row, 4);
    if (major > 0 && major < 100 && minor < 10)
        facts.compute_capability = (int32_t)(major * 10 + minor);
    return facts;
}

static roof_status read_gpu(rf_sql_row row, void *context, roof_error *error) {
    rf_gpu_trace *trace = &((reader *)context)->run->gpu;
    for (rf_traced_gpu *gpu = trace->gpus.items; gpu && gpu < trace->gpus.items + trace->gpus.count;
         gpu++)
        if (gpu->id == unsigned_at(row, 0) && gpu->facts.name.length == 0)
            gpu->facts = facts_of(row, &trace->arena);
    return trace->arena.failed ? rf_fail_memory(error) : ROOF_OK;
}

static roof_status add_activity(reader *from, rf_sql_row row, rf_activity *activity,
                                roof_error *error) {
    rf_gpu_stream stream = {0, thread_at(row, GLOBAL_PID).process, unsigned_at(row, STREAM)};
    uint32_t device = unsigned_at(row, DEVICE), index = 0;
    rf_memo_key key = {(int64_t)stream.process << 32 | device, stream.id};
    if (rf_memo_recall(&from->streams, key, &index)) {
        activity->stream = (uint16_t)index;
    } else {
        rf_memo_recall(&from->gpus, (rf_memo_key){stream.process, device}, &device);
        RF_TRY(rf_run_gpu(from->run, device, &stream.gpu, error));
        from->run->gpu.gpus.items[stream.gpu].cuda_id = unsigned_at(row, DEVICE);
        RF_TRY(rf_run_stream(from->run, stream, &activity->stream, error));
        RF_TRY(rf_memo_remember(&from->streams, key, activity->stream, error));
    }
    activity->time = time_of(row);
    activity->correlation = unsigned_at(row, CORRELATION);
    return rf_run_add_activity(from->run, activity, error);
}

static roof_status name_of(reader *from, int64_t id, rf_str *name, roof_error *error) {
    RF_TRY(rf_database_string(&from->database, id, name, error));
    if (name->length == 0)
        *name = rf_str_of("[unnamed]");
    return ROOF_OK;
}

static roof_status read_kernel(rf_sql_row row, void *context, roof_error *error) {
    enum { NAME = OWN_COLUMNS, GRID, BLOCK = GRID + 3, REGISTERS = BLOCK + 3, STATIC, DYNAMIC };
    reader *from = context;
    rf_kernel_launch launch = {0,
                               shape_at(row, GRID),
                               shape_at(row, BLOCK),
                               unsigned_at(row, REGISTERS),
                               unsigned_at(row, STATIC),
                               unsigned_at(row, DYNAMIC)};
    int64_t id = sqlite3_value_int64(row[NAME]);
    if (!rf_memo_recall(&from->kernels, (rf_memo_key){id, 0}, &launch.kernel)) {
        rf_str name;
        RF_TRY(name_of(from, id, &name, error));
        RF_TRY(rf_run_kernel(from->run, name, &launch.kernel, error));
        RF_TRY(rf_memo_remember(&from->kernels, (rf_memo_key){id, 0}, launch.kernel, error));
    }
    rf_activity activity = {.work = RF_WORK_KERNEL};
    RF_TRY(rf_run_launch(from->run, &launch, &activity.launch, error));
    return add_activity(from, row, &activity, error);
}

static roof_status read_graph(rf_sql_row row, void *context, roof_error *error) {
    reader *from = context;
    char name[40];
    rf_format(name, sizeof name, "[CUDA graph %u]", unsigned_at(row, OWN_COLUMNS));
    rf_kernel_launch launch = {0};
    rf_activity activity = {.work = RF_WORK_GRAPH};
    RF_TRY(rf_run_kernel(from->run, rf_str_of(name), &launch.kernel, error));
    RF_TRY(rf_run_launch(from->run, &launch, &activity.launch, error));
    /* A graph whose first node runs on the host names no GPU. */
    if (sqlite3_value_int64(row[DEVICE]) == INT32_MAX) {
        from->run->untimed++;
        return ROOF_OK;
    }
    return add_activity(from, row, &activity, error);
}

static double bytes_of(rf_sql_row row) {
    return fmax(0, (double)sqlite3_value_int64(row[OWN_COLUMNS]));
}

static roof_status read_copy(rf_sql_row row, void *context, roof_error *error) {
    enum { KIND = OWN_COLUMNS + 1, SOURCE, DESTINATION };
    /* In the order of ENUM_CUDA_MEMCPY_OPER and ENUM_CUDA_MEM_KIND, which older exports lack. */
    static const uint8_t works[] = {RF_WORK_OTHER_COPY,  RF_WORK_H2D,        RF_WORK_D2H,
                                    RF_WORK_H2D,         RF_WORK_D2H,        RF_WORK_D2D,
                                    RF_WORK_D2D,         RF_WORK_D2D,        RF_WORK_D2D,
                                    RF_WORK_H2H,         RF_WORK_P2P,        RF_WORK_MANAGED_H2D,
                                    RF_WORK_MANAGED_D2H, RF_WORK_MANAGED_D2D};
    static const uint8_t memories[] = {RF_HOST_PAGEABLE, RF_HOST_PINNED};

    uint32_t kind = unsigned_at(row, KIND);
    rf_activity activity = {.bytes = bytes_of(row),
                            .work = works[kind < RF_COUNT(works) ? kind : 0]};
    int host_side = activity.work == RF_WORK_H2D ? SOURCE : DESTINATION;
    if (sqlite3_value_type(row[host_side]) != SQLITE_NULL &&
        unsigned_at(row, host_side) < RF_COUNT(memories))
        activity.host_memory = memories[unsigned_at(row, host_side)];
    return add_activity(context, row, &activity, error);
}

static roof_status read_memset(rf_sql_row row, void *context, roof_error *error) {
    rf_activity activity = {.bytes = bytes_of(row), .work = RF_WORK_MEMSET};
    return add_activity(context, row, &activity, error);
}

static roof_status read_call(rf_sql_row row, void *context, roof_error *error) {
    reader *from = context;
    rf_call call = {.time = time_of(row), .correlation = unsigned_at(row, 3)};
    int64_t id = sqlite3_value_int64(row[2]);
    uint32_t function = 0;
    if (rf_memo_recall(&from->functions, (rf_memo_key){id, 0}, &function)) {
        call.function = (uint16_t)function;
    } else {
        rf_str name;
        RF_TRY(name_of(from, id, &name, error));
        RF_TRY(rf_run_function(from->run, name, &call.function, error));
        RF_TRY(rf_memo_remember(&from->functions, (rf_memo_key){id, 0}, call.function, error));
    }
    rf_thread thread = thread_at(row, 4);
    uint32_t index = 0;
    if (rf_memo_recall(&from->threads, (rf_memo_key){thread.process, thread.id}, &index)) {
        call.thread = (uint16_t)index;
    } else {
        RF_TRY(rf_run_thread(from->run, thread, &call.thread, error));
        RF_TRY(rf_memo_remember(&from->threads, (rf_memo_key){thread.process, thread.id},
                                call.thread, error));
    }
    return rf_run_add_call(from->run, &call, error);
}

/* Marks, and the events that name domains and threads, have no end. */
static roof_status read_range(rf_sql_row row, void *context, roof_error *error) {
    reader *from = context;
    if (sqlite3_value_type(row[END]) == SQLITE_NULL)
        return ROOF_OK;
    rf_str name = rf_sql_text(row[2]);
    if (name.length == 0 && sqlite3_value_type(row[3]) != SQLITE_NULL)
        RF_TRY(rf_database_string(&from->database, sqlite3_value_int64(row[3]), &name, error));
    return name.length ? rf_run_add_range(from->run, time_of(row), thread_at(row, 4), name, error)
                       : ROOF_OK;
}

/* In the order of reading. */
static const struct {
    const char *name, *columns;
    rf_sql_visitor *read;
    bool events;
} tables[] = {
    {"TARGET_INFO_CUDA_GPU", "?pid ?cudaId ?gpuId", read_numbering, false},
    {"TARGET_INFO_CUDA_DEVICE", "?pid ?cudaId ?gpuId", read_numbering, false},
    {KERNELS,
     ACTIVITY "demangledName ?gridX ?gridY ?gridZ ?blockX ?blockY ?blockZ ?registersPerThread "
              "?staticSharedMemory ?dynamicSharedMemory",
     read_kernel, true},
    {GRAPHS, ACTIVITY "?graphId", read_graph, true},
    {COPIES, ACTIVITY "bytes copyKind ?srcKind ?dstKind", read_copy, true},
    {MEMSETS, ACTIVITY "bytes", read_memset, true},
    {CALLS, "start end nameId ?correlationId ?globalTid", read_call, true},
    {RANGES, "start ?end ?text ?textId ?globalTid", read_range, true},
    {GPUS, GPU_COLUMNS, read_gpu, false},
};

static roof_status refuse_empty(const reader *from, roof_error *error) {
    static const char *const graphics[] = {"VULKAN_API", "OPENGL_API", "DX12_API", "DX11_API"};
    const rf_database *database = &from->database;
    if (from->run->host.calls.count > 0)
        return rf_fail(error,
                       "no CUDA activity on a GPU: there are CUDA calls, but the tables " KERNELS
                       " and " COPIES " are missing or empty; if the program does launch kernels, "
                       "record it with an nsys as new as the driver");
    if (!rf_database_has(database, "StringIds") && !rf_database_has(database, KERNELS))
        return rf_fail(error, "a database, but no export of Nsight Systems: it has neither the "
                              "table " KERNELS " nor StringIds");
    bool draws = false;
    for (size_t i = 0; i < RF_COUNT(graphics); i++) {
        size_t rows = 0;
        RF_TRY(rf_database_count(database, graphics[i], &rows, error));
        draws = draws || rows > 0;
    }
    return rf_fail(error,
                   "no CUDA activity in this %s; record with 'nsys profile --trace=cuda,nvtx'",
                   draws ? "graphics capture" : "export");
}

static roof_status read_tables(reader *from, const roof_input *input, roof_error *error) {
    RF_TRY(rf_database_open(&from->database, input, error));
    size_t events = 0;
    for (size_t i = 0; i < RF_COUNT(tables); i++) {
        size_t rows = 0;
        if (tables[i].events)
            RF_TRY(rf_database_count(&from->database, tables[i].name, &rows, error));
        events += rows;
        RF_TRY(rf_run_room(from->run, events, error));
    }
    for (size_t i = 0; i < RF_COUNT(tables); i++)
        RF_TRY(rf_database_each(&from->database, tables[i].name, tables[i].columns, tables[i].read,
                                from, error));
    rf_run *run = from->run;
    if (run->gpu.activities.count == 0)
        return refuse_empty(from, error);
    run->gpu.source = input->name;
    run->host.source = run->host.calls.count ? input->name : NULL;
    return ROOF_OK;
}

roof_status rf_read_export(rf_run *run, const roof_input *input, roof_error *error) {
    reader from = {.run = run};
    roof_status status = read_tables(&from, input, error);
    rf_database_close(&from.database);
    rf_memo_free(&from.gpus);
    rf_memo_free(&from.streams);
    rf_memo_free(&from.threads);
    rf_memo_free(&from.kernels);
    rf_memo_free(&from.functions);
    if (status != ROOF_OK && status != ROOF_ERROR_MEMORY)
        rf_error_locate(error, input->name, 0);
    return status;
}

typedef struct gpu_list {
    rf_device_facts *facts;
    size_t capacity, count;
    rf_arena *arena;
} gpu_list;

static roof_status list_gpu(rf_sql_row row, void *context, roof_error *error) {
    enum { CLOCK = 5, MEMORY_SIZE, BANDWIDTH, L2_SIZE };
    gpu_list *list = context;
    if (list->count == list->capacity)
        return ROOF_OK;
    rf_device_facts *facts = &list->facts[list->count++];
    *facts = facts_of(row, list->arena);
    facts->clock = positive_at(row, CLOCK);
    facts->memory_size = positive_at(row, MEMORY_SIZE);
    facts->peak_bandwidth = positive_at(row, BANDWIDTH);
    facts->l2_size = positive_at(row, L2_SIZE);
    return list->arena->failed ? rf_fail_memory(error) : ROOF_OK;
}

roof_status rf_export_gpus(const roof_input *input, rf_device_facts *facts, size_t capacity,
                           size_t *count, rf_arena *arena, roof_error *error) {
    rf_database database = {0};
    gpu_list list = {facts, capacity, 0, arena};
    roof_status status = rf_database_open(&database, input, error);
    if (status == ROOF_OK)
        status = rf_database_each(
            &database, GPUS, GPU_COLUMNS " ?clockRate ?totalMemory ?memoryBandwidth ?l2CacheSize",
            list_gpu, &list, error);
    rf_database_close(&database);
    *count = list.count;
    if (status == ROOF_OK && list.count == 0)
        status = rf_fail(error,
                         "this database describes no GPU: the table " GPUS " is missing or empty");
    if (status != ROOF_OK && status != ROOF_ERROR_MEMORY)
        rf_error_locate(error, input->name, 0);
    return status;
}
