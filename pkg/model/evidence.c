#include "model/evidence.h"

const char *const end_names[END_COUNT] = {"unseen", "passed", "skipped",  "not passed",
                                          "failed", "died",   "timed out"};
const char *const output_names[OUTPUT_COUNT] = {"absent", "cut", "whole"};
const char *const leak_check_names[LEAK_CHECK_COUNT] = {"unseen", "off", "reported", "seen"};

static const struct cause *graver(const struct cause *a, const struct cause *b)
{
    if (!a || !b)
        return a ? a : b;
    if (a->kind != b->kind)
        return a->kind > b->kind ? a : b;
    return a->fingerprint <= b->fingerprint ? a : b;
}

struct evidence evidence_join(struct evidence a, struct evidence b)
{
    struct evidence both = {MAX(a.end, b.end), MAX(a.output, b.output),
                            .died_of = graver(a.died_of, b.died_of)};
    uint32_t known_better = 0;

    for (int check = LEAK_CHECK_SEEN; check > LEAK_CHECK_UNSEEN; check--) {
        both.checked_by.leaks[check] =
            (a.checked_by.leaks[check] | b.checked_by.leaks[check]) & ~known_better;
        known_better |= both.checked_by.leaks[check];
    }
    both.checked_by.errors = a.checked_by.errors | b.checked_by.errors;
    return both;
}
