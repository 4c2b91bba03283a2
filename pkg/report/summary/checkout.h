/*
 * The repository that the job checked out: where a frame's file is in it, and where the file can be
 * read at this commit. The CI system's variables tell both. Any thread may ask.
 */
#ifndef MEMGATE_REPORT_CHECKOUT_H
#define MEMGATE_REPORT_CHECKOUT_H

#include "model/run.h"

struct checkout;

/* Reads no file until it is asked. The run outlives it. */
struct checkout *checkout_open(const struct run *run);
void checkout_close(struct checkout *checkout);

/* The path from the repository's root, or NULL if the file is none of the repository's. */
const char *checkout_path(struct checkout *checkout, const char *file);
/* As phrase_location, but without the folder of the checkout. Reads no file. */
void checkout_add_location(const struct checkout *checkout, const struct frame *frame,
                           struct buf *out);
/* Adds the address of the frame's line at this commit. Returns false if there is none. */
bool checkout_add_link(struct checkout *checkout, const struct frame *frame, struct buf *out);
/*
 * Where to annotate: from the blamed frame outwards, the first in a changed file; else the blamed
 * frame. Its `file` is from the repository's root if it can be, and NULL if there is no file.
 */
struct frame checkout_frame_to_annotate(struct checkout *checkout, const struct cause *cause);

#endif
