/* What a column of a form's or a quiz's export holds, told from its heading. */
#ifndef RF_WORKSHEET_FORM_HEADINGS_H
#define RF_WORKSHEET_FORM_HEADINGS_H

#include "base/quantity.h"

/* A quiz's export has "Q2 score", "Points - Q2" or "2. Tiling [Feedback]" beside the answer. */
bool rf_heads_marks(rf_str heading);

/* "Q2", "Q2 (ms)", "Q4 answer", "Answer to question 4" or "3. Tiling"; else unknown. */
double rf_heading_question(rf_str heading);

/* "NetID", "UID", "Campus ID" or "Matrikelnummer", but not a form's own "Submission ID". */
bool rf_heads_id(rf_str heading);

bool rf_heads_answer(rf_str heading);

#endif
