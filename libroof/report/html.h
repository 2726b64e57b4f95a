/* What a report's page shares with a worksheet's. */
#ifndef RF_REPORT_HTML_H
#define RF_REPORT_HTML_H

#include "base/buffer.h"

/* Everything up to and including <body>. `style` follows theme.css. */
void rf_html_open(rf_buffer *out, const char *title, rf_str style);

#endif
