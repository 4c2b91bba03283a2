#include "analyzers/runtime/forms/table.h"

static const struct form_table *const tables[] = {&training_forms, &jvm_forms,    &language_forms,
                                                  &gpu_forms,      &system_forms, &corruption_forms,
                                                  &board_forms,    &checker_forms};

const struct form *known_form(size_t number)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (number < tables[i]->count)
            return &tables[i]->forms[number];
        number -= tables[i]->count;
    }
    return NULL;
}

size_t known_form_count(void)
{
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(tables); i++)
        count += tables[i]->count;
    return count;
}
