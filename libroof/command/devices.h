/* What the commands that list, import and calibrate devices share. */
#ifndef RF_COMMAND_DEVICES_H
#define RF_COMMAND_DEVICES_H

#include "command/command.h"

#include <roof/device.h>

/* Frees `device`, which may be NULL, when the call ends. */
const roof_device *rf_cmd_own_device(rf_cmd_call *call, roof_device *device);

/* Writes a device file once the call has succeeded. */
void rf_cmd_save_device(rf_cmd_call *call, const roof_device *device, const char *path);

/* The list reads every file on the search path, so no output may replace one. */
roof_status rf_cmd_list_devices(rf_cmd_call *call, roof_report **report);

/* As rf_cmd_devices(), from comma-separated lists of names and with no default. */
rf_cmd_device_list rf_cmd_devices_named(rf_cmd_call *call, rf_cmd_words lists);

#endif
