#include "analyzers/analyzer.h"
#include "base/hash.h"
#include "base/pattern.h"

extern const struct analyzer tizenrt_analyzer;

enum { FAILURES };

static const struct metric metrics[] = {
    [FAILURES] = {"tizenrt.failures", "allocation failures, user and kernel heap",
                  .total = KIND_OOM},
    {0},
};

/* "mm_manage_alloc_fail: Allocation failed from user heap." */
static enum want on_line(void *state, const struct line *line, struct source *out)
{
    const struct tool *tool = &tizenrt_analyzer.tool;
    str text = line->text, heap;

    (void)state;
    if (pattern_find(&text, "Allocation failed from %w heap.", &heap))
        source_add(out, &(struct occurrence){
                            .cause = {tool, KIND_OOM, hash_str(cause_seed(tool, KIND_OOM, 1), heap),
                                      .title = "Allocation failure"},
                            .line = line->number,
                            .count = 1,
                            .adds = {{&metrics[FAILURES], 1}},
                        });
    return WANT_TRIGGER;
}

static void on_finish(void *state, struct source *out)
{
    (void)state, (void)out;
}

const struct analyzer tizenrt_analyzer = {
    .tool = {"tizenrt", "TizenRT", "heap allocation failures", metrics},
    .triggers = (const char *const[]){"Allocation failed from ", NULL},
    .line = on_line,
    .finish = on_finish,
};
