/* What `coalesce` and `banks` both take. */
#ifndef RF_COMMAND_ACCESS_H
#define RF_COMMAND_ACCESS_H

#include <roof/access.h>

#include "command/command.h"

/* clang-format off */
#define RF_CMD_ACCESS_OPTIONS \
    {"load", "EXPR", "an access that loads", .repeats = true}, \
    {"store", "EXPR", "an access that stores", .repeats = true}, \
    {"array", "DECL", "an array's declaration, such as 'float t[32][33]' or 'struct { float x, y; } p[]'", \
     .repeats = true}, \
    {"define", "NAME=EXPR", "define a name that an access uses, such as n=4096, 'row=by*32+ty' or 'IDX(r,c)=r*n+c'", \
     .letter = 'D', .repeats = true}, \
    {"for", "RANGE", "a loop around the accesses, such as 'k = 0; k < n; k += 8', or a range that includes both ends, such as k=0..31 or k=0..24:8", \
     .repeats = true}, \
    {"if", "EXPR", "a condition that a thread must meet to make the accesses", .repeats = true}, \
    {"block", "SHAPE", "the threads of a block, such as 32x8 (default 32)", .alias = "threads"}, \
    {"grid", "SHAPE", "the blocks of the grid (default 1)"}, \
    {"stride", "N", "the distance in elements from one lane to the next, in place of an expression"}, \
    {"offset", "N", "the element that lane 0 accesses, with a stride (default 0)"}, \
    {"addresses", "LIST", "each lane's address in bytes, in place of an expression; write - for an inactive lane"}, \
    {"type", "TYPE", "the type that each lane accesses, such as char, half, double or float4 (default float)"}, \
    {"width", "BYTES", "the bytes that each lane accesses, in place of a type: 1, 2, 4, 8 or 16"}
/* clang-format on */

/* The query of those options and of --access. It points into the call. */
roof_access_query rf_cmd_access_query(rf_cmd_call *call);

#endif
