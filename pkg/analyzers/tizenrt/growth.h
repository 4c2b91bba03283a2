/* What each PID or each owner holds in one heap, from one dump to the next. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_GROWTH_H
#define MEMGATE_ANALYZERS_TIZENRT_GROWTH_H

#include "analyzers/tizenrt/board.h"

struct holder {
    uint64_t id;
    int64_t bytes; /* In the dump at hand. */
    int64_t first_bytes, last_bytes, rises;
    int64_t last_dump;
};

/* Zero is empty. */
struct growth {
    VEC(struct holder) holders;
    struct map index;
    VEC(size_t) present;    /* The holders in the dump at hand. */
    VEC(size_t) were_last;  /* Those in the last whole dump. */
    int64_t dumps, skipped; /* Whole dumps so far, and how many of them were in earlier boots. */
    int64_t first_line;
};

/* The holders that grew in one boot. */
struct rises {
    VEC(struct rise) list;
    int64_t groups;
};

/* The index of the holder, which never changes. */
size_t growth_holder(struct growth *growth, uint64_t id);

static inline void growth_add(struct growth *growth, size_t holder, int64_t bytes)
{
    struct holder *it = &growth->holders.items[holder];

    if (!it->bytes && bytes)
        vec_push(&growth->present, holder);
    it->bytes = number_add(it->bytes, bytes);
}

/* Returns the dump's largest holder. A dump that is not whole is compared with no other. */
struct holder growth_end_dump(struct growth *growth, bool is_whole, int64_t line);
/* `heap` is clean text. */
void growth_end_boot(struct growth *growth, const char *heap, bool of_owners, int64_t boot,
                     struct rises *rises);
void growth_release(struct growth *growth);
/* Also releases the rises. */
void rises_add_tables(struct rises *rises, const struct board *board, struct source *out);

#endif
