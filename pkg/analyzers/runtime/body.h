/* Reads the lines below a message by the `body` of its family. */
#ifndef MEMGATE_ANALYZERS_RUNTIME_BODY_H
#define MEMGATE_ANALYZERS_RUNTIME_BODY_H

#include "analyzers/runtime/incident.h"

/* Zero reads nothing. */
struct body_reader {
    const struct body_form *forms; /* NULL once the body has ended. */
    bool awaits_place;
    VEC(struct regex *) compiled;
    struct map index; /* Into `compiled`, by the address of a form. */
};

/* `forms` may be NULL. */
void body_start(struct body_reader *reader, const struct body_form *forms);
/* Returns whether the line is a part of the incident's report. The first that is not ends it. */
bool body_read(struct body_reader *reader, struct incident *incident, str line);
void body_release(struct body_reader *reader);

#endif
