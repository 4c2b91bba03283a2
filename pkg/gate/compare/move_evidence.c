#include "gate/compare/move_evidence.h"

#include "base/hash.h"

static uint64_t frame_key(const struct frame *frame)
{
    return hash_str(hash_str(0, str_of(frame->function)), str_of(frame->file));
}

void move_note_frames(struct map *frames, const struct cause *cause)
{
    for (size_t i = 0; i < cause->top.frame_count; i++)
        map_add(frames, frame_key(&cause->top.frames[i]));
}

/* Only the top frames are kept, and only those that all its occurrences share. */
static bool may_go_on(struct stack top)
{
    return top.frame_count >= FINGERPRINT_FRAMES &&
           !str_eq(str_of(top.frames[top.frame_count - 1].function), S("main"));
}

/* How many frames they share, if `inlined` is `whole` with frames left out; else 0. */
static size_t shared_by_inlining(struct stack whole, struct stack inlined)
{
    size_t shared = 0, seen = 0;

    for (size_t i = 0; i < whole.frame_count && shared < inlined.frame_count; i++) {
        if (frame_is_same_function(&whole.frames[i], &inlined.frames[shared])) {
            shared++;
            seen = i + 1;
        }
    }
    return shared == inlined.frame_count ||
                   (shared > 1 && seen == whole.frame_count && may_go_on(whole))
               ? shared
               : 0;
}

bool move_is_inlined(const struct cause *went, const struct cause *came, bool is_equal)
{
    size_t shared =
        MAX(shared_by_inlining(went->top, came->top), shared_by_inlining(came->top, went->top));

    if (!shared)
        return false;
    /* The site also holds the library function that was called. */
    if (frame_is_same_function(went->top.frames, came->top.frames))
        return went->site == came->site;
    /* A lone `main` is a part of every stack. */
    return shared > 1 || is_equal;
}

uint64_t move_wrapper_of(struct stack went, struct stack came)
{
    if (!went.frame_count || !came.frame_count || frame_is_same_function(went.frames, came.frames))
        return 0;
    if (shared_by_inlining(came, went))
        return frame_key(came.frames);
    return shared_by_inlining(went, came) ? frame_key(went.frames) : 0;
}

static bool has_key(const struct map *set, uint64_t key)
{
    return map_get(set, key) != MAP_ABSENT;
}

/* A name that is still in use was not renamed, and one that was in use is not a new name. */
bool move_is_renamed(const struct frames_in_use *in_use, struct stack went, struct stack came)
{
    const struct frame *from = NULL, *to = NULL;
    bool is_one_frame = true, is_one_file = true;

    if (went.frame_count != came.frame_count &&
        !may_go_on(went.frame_count < came.frame_count ? went : came))
        return false;
    for (size_t i = 0; i < MIN(went.frame_count, came.frame_count); i++) {
        const struct frame *old = &went.frames[i], *new = &came.frames[i];

        if (frame_is_same_function(old, new))
            continue;
        from = from ? from : old;
        to = to ? to : new;
        is_one_frame &= frame_is_same_function(old, from) && frame_is_same_function(new, to);
        is_one_file &= str_eq(str_of(old->function), str_of(new->function)) &&
                       str_eq(str_of(old->file), str_of(from->file)) &&
                       str_eq(str_of(new->file), str_of(to->file));
    }
    /* Two stacks of one frame each have nothing in common but their size. */
    return from && ((is_one_frame && went.frame_count > 1) || is_one_file) &&
           !has_key(&in_use->today, frame_key(from)) && !has_key(&in_use->before, frame_key(to));
}

static uint64_t key_of_all_but(const struct cause *cause, size_t left_out)
{
    uint64_t key = hash_int(cause->sort, left_out);

    for (size_t i = 0; i < MIN(cause->top.frame_count, FINGERPRINT_FRAMES); i++)
        key = i == left_out ? key : hash_str(key, str_of(cause->top.frames[i].function));
    return key;
}

size_t move_keys_of(const struct cause *cause, bool has_gone, uint64_t keys[MOST_MOVE_KEYS])
{
    size_t count = 0;

    keys[count++] = cause->site;
    for (size_t i = 0; i < cause->top.frame_count; i++) {
        if (i < FINGERPRINT_FRAMES)
            keys[count++] = key_of_all_but(cause, i);
        if (i)
            keys[count++] = hash_int(frame_key(&cause->top.frames[i]), has_gone);
    }
    if (cause->top.frame_count)
        keys[count++] = hash_int(frame_key(cause->top.frames), !has_gone);
    return count;
}
