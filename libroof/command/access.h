/* What `coalesce` and `banks` both take. */
#ifndef RF_COMMAND_ACCESS_H
#define RF_COMMAND_ACCESS_H

#include <roof/access.h>

#include "command/command.h"

/* clang-format off */
#define RF_CMD_ACCESS_OPTIONS \
    {"load", "EXPR", "an access that loads", .repeats = true}, \
    {"store", "EXPR", "an access that stores", .repeats = true}, \
    {"array", "DECL", "as in the kernel: 'float t[32][33]', 'struct { float x, y; } p[]'", \
     .repeats = true}, \
    {"define", "NAME=EXPR", "a name in the expressions: n=4096, 'row=by*32+ty', 'IDX(r,c)=r*n+c'", \
     .letter = 'D', .repeats = true}, \
    {"for", "RANGE", "a loop, with both ends: k=0..31, k=0..24:8, 'k = 0; k < n; k += 8'", \
     .repeats = true}, \
    {"if", "EXPR", "only the lanes where this holds take part", .repeats = true}, \
    {"block", "SHAPE", "the threads of a block, such as 32x8 (default 32)", .alias = "threads"}, \
    {"grid", "SHAPE", "the blocks of the grid (default 1)"}, \
    {"stride", "N", "in place of an expression: the elements between neighbouring lanes"}, \
    {"offset", "N", "the element of lane 0 (default 0)"}, \
    {"addresses", "LIST", "in place of an expression: up to 32 byte addresses, - for an idle lane"}, \
    {"type", "TYPE", "what a lane moves: char to double2, half, float4 (default float)"}, \
    {"width", "BYTES", "the same in bytes: 1, 2, 4, 8 or 16"}
/* clang-format on */

/* The query of those options and of --access. It points into the call. */
roof_access_query rf_cmd_access_query(rf_cmd_call *call);

#endif
