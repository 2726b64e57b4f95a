/* predict --sweep. */
#ifndef RF_COMMAND_SWEEP_H
#define RF_COMMAND_SWEEP_H

#include "command/predict_tools.h"

/* `path`, which may be NULL, and `common` serve the rows that do not give their own. */
roof_status rf_cmd_sweep(rf_cmd_call *call, const char *path, rf_cmd_device_list devices,
                         const roof_predict_query *common, roof_report **report);

#endif
