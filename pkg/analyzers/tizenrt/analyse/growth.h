/* What each PID or each owner holds in one heap, from one dump to the next. */
#ifndef MEMGATE_ANALYZERS_TIZENRT_ANALYSE_GROWTH_H
#define MEMGATE_ANALYZERS_TIZENRT_ANALYSE_GROWTH_H

#include "analyzers/tizenrt/analyse/board.h"

struct holder {
    uint64_t id;
    int64_t bytes; /* In the dump at hand. */
    int64_t first_bytes, last_bytes, rises;
    int64_t last_dump;
};

/* Zero is empty. */
struct holder_growth {
    VEC(struct holder) holders;
    struct map index;
    VEC(size_t) present;    /* The holders in the dump at hand. */
    VEC(size_t) were_last;  /* Those in the last whole dump. */
    int64_t dumps, skipped; /* Whole dumps so far, and how many of them were in earlier boots. */
    int64_t first_line;
};

/* The holders that grew in one boot. */
struct holder_rises {
    VEC(struct holder_rise) list;
    int64_t groups;
};

/* The index of the holder, which never changes. */
size_t growth_holder(struct holder_growth *growth, uint64_t id);

static inline void growth_add(struct holder_growth *growth, size_t index, int64_t bytes)
{
    struct holder *holder = &growth->holders.items[index];

    if (!holder->bytes && bytes)
        vec_push(&growth->present, index);
    holder->bytes = number_add(holder->bytes, bytes);
}

/* Returns the dump's largest holder. A dump that is not whole is compared with no other. */
struct holder growth_end_dump(struct holder_growth *growth, bool is_whole, int64_t line);
/* `heap` is clean text. */
void growth_end_boot(struct holder_growth *growth, const char *heap, bool of_owners, int64_t boot,
                     struct holder_rises *rises);
void growth_release(struct holder_growth *growth);
/* Also releases the rises. */
void rises_add_tables(struct holder_rises *rises, struct board *board, struct source *out);

#endif
