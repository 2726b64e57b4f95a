/* How messages travel over the socket between roofcalc and the stand-in runtime. */
#ifndef CLI_RUNTIME_FRAME_H
#define CLI_RUNTIME_FRAME_H

#include <stdint.h>

/* The environment variable that holds the number of the program's end. */
#define CLI_SOCKET_VARIABLE "ROOFCALC_SOCKET"

enum { CLI_LONGEST_MESSAGE = 1 << 17 };

/* With an address of 0, a message of `size` bytes follows. Otherwise roofcalc asks for so many
 * bytes of the program's memory, which come back with no frame. */
typedef struct cli_frame {
    uint64_t address, size;
} cli_frame;

#endif
