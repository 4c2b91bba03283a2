/* Why a program had no leak check, in words for the user. */
#ifndef MEMGATE_RECORD_UNCHECKED_H
#define MEMGATE_RECORD_UNCHECKED_H

#include "record/history.h"

struct reason {
    const char *what;   /* Follows "it": "is linked statically". NULL if its status says it. */
    const char *remedy; /* A sentence. */
};

struct reason unchecked_reason(const struct program *program);

#endif
