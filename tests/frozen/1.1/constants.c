/* The numbers that release 1.1 added, which programs built against it have compiled in. */
#include <roof/roof.h>

#define FROZEN(name, value) _Static_assert((name) == (value), #name " has changed")

FROZEN(ROOF_ERROR_CANCELLED, 7);
FROZEN(ROOF_RENDER_BRIEF, 4);
FROZEN(ROOF_FILE_ABSENT, 0);
FROZEN(ROOF_FILE_REGULAR, 1);
FROZEN(ROOF_FILE_FOLDER, 2);
FROZEN(ROOF_FILE_OTHER, 3);
FROZEN(sizeof(roof_file_id), 16);
FROZEN(sizeof(roof_output), 2 * sizeof(char *));
