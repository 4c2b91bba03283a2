/* What the tables of forms share. */
#ifndef MEMGATE_ANALYZERS_RUNTIME_FORMS_TABLE_H
#define MEMGATE_ANALYZERS_RUNTIME_FORMS_TABLE_H

#include "analyzers/runtime/forms/forms.h"

#define SIZE "(?<bytes>\\d[\\d.,]*(?: ?[KMGTPE]i?[Bb])?)"
/* The end of the line, also of one that is logged in a string. */
#define END "(?=\\.?\\s*$|\\.?\"|\\\\[nr])"
/* Where a runtime's own words end, and its details may begin. */
#define STOP "(?=\\s*(?:[:(\"\\\\]|\\.?\\s*$))"
/* The start of a name with its package. */
#define NAME "(?<![\\w.$])"

struct form_table {
    const struct form *forms;
    size_t count;
};

extern const struct form_table training_forms, jvm_forms, language_forms, gpu_forms, system_forms,
    corruption_forms, board_forms, checker_forms;

#endif
