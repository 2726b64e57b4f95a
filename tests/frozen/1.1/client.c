/* A program written against release 1.1, which uses what that added. It must compile and pass,
 * unchanged, against every later release. It asserts only what no better model changes. */
#include <roof/roof.h>

#include <stdio.h>
#include <stdlib.h>

#define HOLDS(condition) holds((condition) != 0, #condition, __LINE__)
#define ASK(host, ...) \
    roof_command(host, (const char *const[]){__VA_ARGS__}, \
                 sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *), &report, &error)

static roof_error error;
static roof_report *report;
static int printed, told, written;

static void holds(int condition, const char *text, int line) {
    if (!condition) {
        fprintf(stderr, "client.c:%d: %s fails. %s\n", line, text, error.message);
        exit(EXIT_FAILURE);
    }
}

static double take_number(const char *path) {
    double number = roof_value_number(roof_value_find(roof_report_results(report), path));
    roof_report_free(report);
    return number;
}

static roof_status open_table(void *context, const char *path, roof_input **input,
                              roof_error *failure) {
    return roof_input_from_memory(path, context, strlen(context), input, failure);
}

static roof_file_kind look(void *context, const char *path, roof_file_id *id) {
    (void)context;
    id->volume = id->number = 1;
    return strcmp(path, "kernels.csv") == 0 ? ROOF_FILE_REGULAR : ROOF_FILE_ABSENT;
}

static roof_status write_files(void *context, const roof_output *outputs, size_t count,
                               roof_error *failure) {
    (void)context, (void)failure;
    written += count == 1 && strcmp(outputs->path, "a.svg") == 0 && strstr(outputs->text, "<svg");
    return ROOF_OK;
}

static roof_status print(void *context, const char *text, roof_error *failure) {
    (void)context, (void)failure;
    printed += text[0] == '{';
    return ROOF_OK;
}

static void tell(void *context, const char *line) {
    (void)context;
    told += strstr(line, "bound=compute") != NULL;
}

static void with_a_host(void) {
    char table[] = "flops,bytes\n1,4\n";
    roof_host host = roof_host_init();
    host.context = table;
    host.device = "a100";
    host.open = open_table;
    host.look = look;
    host.write = write_files;
    host.print = print;
    host.tell = tell;
    HOLDS(ASK(&host, "kernels.csv", "--json", "--plot", "a.svg", "--require", "bound=compute") ==
          ROOF_UNMET);
    HOLDS(take_number("0.intensity") == 0.25 && printed == 1 && told == 1 && written == 1);
    HOLDS(ASK(&host, "kernels.csv", "-o", "kernels.csv") == ROOF_ERROR_INPUT && !report);
}

int main(void) {
    HOLDS(ASK(NULL, "model", "llama-3.1-8b", "-d", "h100") == ROOF_OK);
    char *text = NULL;
    HOLDS(roof_report_render(report, "text", ROOF_RENDER_BRIEF, &text, &error) == ROOF_OK);
    roof_text_free(text);
    HOLDS(take_number("0.kv_bytes_per_token") == 131072);
    HOLDS(ASK(NULL, "help", "dry-run") == ROOF_OK && take_number("0.runs_program") == 1);
    with_a_host();
    HOLDS(!roof_occupancy_query_init().baseline && roof_predict_query_init().spill_stores == -1);
    return 0;
}
