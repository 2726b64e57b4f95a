/* An answer of `roofcalc model` as a whole process, against its budget. */
#include "bench/bench.h"

enum { RUNS = 25 };

static const double BUDGET_NS = 10e6;

int main(int argc, char **argv) {
    bench_check(argc == 2, "usage: bench_model ROOFCALC");
    const char *const dense[] = {argv[1], "model", "llama-3.1-8b", "-d", "h100", NULL};
    const char *const experts[] = {argv[1], "model",  "deepseek-v3", "-d",
                                   "b200",  "--gpus", "8",           NULL};
    bench_row("model_dense_process", bench_process(dense, RUNS).ns, BUDGET_NS, 1);
    bench_row("model_experts_process", bench_process(experts, RUNS).ns, BUDGET_NS, 1);
    return bench_status();
}
