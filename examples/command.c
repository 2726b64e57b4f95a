/* Any command of roofcalc through one call. This prints the first finding of its command line:
 *     ./command diagnose examples/transpose_tiled.ncu.txt */
#include <roof/command.h>

#include <stdio.h>

int main(int argc, const char **argv) {
    roof_report *report;
    roof_error error;
    roof_status status = roof_command(NULL, argv + 1, (size_t)argc - 1, &report, &error);
    if (status == ROOF_OK) {
        const roof_value *id = roof_value_find(roof_report_results(report), "0.findings.0.id");
        puts(id ? roof_value_text(id) : "no finding");
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    roof_report_free(report);
    return status != ROOF_OK;
}
