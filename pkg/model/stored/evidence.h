/* Evidence in the stored formats: the facts by name, and what format version 2 had instead. */
#ifndef MEMGATE_MODEL_STORED_EVIDENCE_H
#define MEMGATE_MODEL_STORED_EVIDENCE_H

#include "model/stored/decode.h"
#include "model/stored/encode.h"

/* Each adds members to the open object. */
void encode_evidence(struct json_writer *json, const struct evidence *evidence,
                     const struct catalog *catalog);
void encode_try_evidence(struct json_writer *json, const struct test_try *test);
void encode_observation_evidence(struct json_writer *json, const struct observation *observation);

/* The subject must have its naming by now. */
void decode_subject_evidence(struct decoder *decoder, const struct json *object,
                             struct accepted_subject *subject);
void decode_try_evidence(struct decoder *decoder, const struct json *object, struct test_try *test);
void decode_observation_evidence(struct decoder *decoder, const struct json *object,
                                 struct observation *observation);

#endif
