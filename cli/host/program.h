/* The members of roof_host that run the user's program for dry-run. */
#ifndef CLI_HOST_PROGRAM_H
#define CLI_HOST_PROGRAM_H

#include <roof/command.h>

roof_status cli_run_program(void *context, const char *const *argv, double timeout,
                            roof_listener *listen, void *state, int32_t *exit_status,
                            roof_error *error);
int32_t cli_read_program(void *context, uint64_t address, void *to, size_t size);

#endif
