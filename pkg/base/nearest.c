#include "base/nearest.h"

#include <ctype.h>

enum { LONGEST_NAME = 64 };

static size_t edit_distance(str a, str b)
{
    size_t row[LONGEST_NAME + 1];

    a = str_head(a, LONGEST_NAME);
    b = str_head(b, LONGEST_NAME);
    for (size_t k = 0; k <= b.len; k++)
        row[k] = k;
    for (size_t i = 1; i <= a.len; i++) {
        size_t diagonal = row[0]++;

        for (size_t k = 1; k <= b.len; k++) {
            bool same =
                tolower((unsigned char)a.ptr[i - 1]) == tolower((unsigned char)b.ptr[k - 1]);
            size_t best = MIN(diagonal + !same, MIN(row[k], row[k - 1]) + 1);

            diagonal = row[k];
            row[k] = best;
        }
    }
    return row[b.len];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
    bool is_part = nearest->typed.len > 3 && str_contains(str_of(name), nearest->typed);
    size_t distance = edit_distance(nearest->typed, str_of(name));

    if (is_part)
        distance = MIN(distance, 2);
    if (!nearest->name || distance < nearest->distance) {
        nearest->name = name;
        nearest->distance = distance;
    }
}

bool nearest_error(const struct nearest *nearest, const char *what, struct error *err)
{
    str typed = str_head(nearest->typed, LONGEST_NAME);

    if (!nearest->name)
        return error_set(err, "unknown %s '%.*s'; there are none", what, STR_ARG(typed));
    return error_set(err, "unknown %s '%.*s'; did you mean '%s'?", what, STR_ARG(typed),
                     nearest->name);
}

int nearest_pick(str typed, const char *const *names, size_t count, const char *what,
                 struct error *err)
{
    struct nearest nearest = {.typed = typed};

    for (size_t i = 0; i < count && names[i]; i++) {
        if (str_eq(typed, str_of(names[i])))
            return (int)i;
    }
    for (size_t i = 0; i < count && names[i]; i++)
        nearest_offer(&nearest, names[i]);
    nearest_error(&nearest, what, err);
    return -1;
}
