/* The size of a warp, on every GPU whose SMs the library models. */
#ifndef RF_BASE_WARP_H
#define RF_BASE_WARP_H

enum { RF_WARP_SIZE = 32 };

#endif
