/* All of libroof. The rules that hold throughout are at the top of core.h. */
#ifndef ROOF_ROOF_H
#define ROOF_ROOF_H

#include <roof/access.h>
#include <roof/calibrate.h>
#include <roof/command.h>
#include <roof/core.h>
#include <roof/device.h>
#include <roof/diagnose.h>
#include <roof/input.h>
#include <roof/occupancy.h>
#include <roof/operator.h>
#include <roof/predict.h>
#include <roof/profile.h>
#include <roof/quantity.h>
#include <roof/report.h>
#include <roof/roofline.h>
#include <roof/timeline.h>
#include <roof/transfer.h>
#include <roof/worksheet.h>

#endif
