/* Takes over the earlier runs and their samples. */
#include "base/hash.h"
#include "gate/rules/noise.h"
#include "gate/rules/steps.h"

enum { HISTORY_RUNS = 90 };

static uint64_t series_key(const char *subject, const struct metric *metric, const char *method)
{
    return hash_str(hash_str((uintptr_t)metric, str_of(subject)), str_of(method));
}

size_t judgement_find_series(const struct judgement *judgement, const struct subject_figure *figure)
{
    const struct subject *subject = figure->subject;
    size_t index = map_get(&judgement->series_by_key,
                           series_key(subject->name, figure->metric, figure->method));

    if (index != MAP_ABSENT || !subject->former_name)
        return index;
    return map_get(&judgement->series_by_key,
                   series_key(subject->former_name, figure->metric, figure->method));
}

struct series judgement_series(const struct judgement *judgement,
                               const struct subject_figure *figure)
{
    size_t index = judgement_find_series(judgement, figure);
    struct series series = {.level = NUMBER_NONE, .noise = NUMBER_NONE};

    if (index != MAP_ABSENT)
        series = terms_history(judgement->terms)->series.items[index];
    series.subject = figure->subject->name;
    series.former_name = figure->subject->former_name;
    series.metric = figure->metric;
    series.method = figure->method;
    noise_set_accepted(&series, figure->accepted,
                       judgement->has_just_accepted &&
                           terms_accept_metric(judgement->terms, figure->metric));
    return series;
}

static void index_series(struct judgement *judgement)
{
    const struct baseline *history = terms_history(judgement->terms);

    for (size_t i = 0; i < history->series.count; i++) {
        const struct series *series = &history->series.items[i];

        map_put(&judgement->series_by_key,
                series_key(series->subject, series->metric, series->method), i);
        if (series->former_name)
            map_intern(&judgement->series_by_key,
                       series_key(series->former_name, series->metric, series->method), i);
    }
}

/* A test repeats exactly. A soak is a sample, so a change within its noise is no news. */
static void mark_usual_figures(struct judgement *judgement)
{
    VEC_EACH (struct subject_facts *const, soak, &judgement->facts->processes) {
        struct subject *subject = &judgement->subjects[(*soak)->index];

        for (size_t i = 0; (*soak)->extent.instances && i < subject->figure_count; i++) {
            struct subject_figure *figure = &subject->figures[i];

            if (figure->accepted == NUMBER_NONE)
                continue;

            struct series series = judgement_series(judgement, figure);
            struct noise_verdict usual = noise_judge(&series, figure->value);
            figure->is_usual = llabs(figure->value - usual.level) <=
                               (usual.warn == NUMBER_NONE ? usual.limit : usual.warn) - usual.level;
        }
    }
}

static void take_over(struct judgement *judgement)
{
    const struct baseline *history = terms_history(judgement->terms);
    struct run *run = judgement->run;
    size_t count = history ? history->history.count : 0;

    run->number = count ? history->history.items[count - 1].number + 1 : 1;
    if (!history)
        return;
    for (size_t i = count - MIN(count, HISTORY_RUNS); i < count; i++)
        vec_push(&run->history, history->history.items[i]);
    index_series(judgement);
    for (struct subject *subject = judgement->subjects;
         subject < judgement->subjects + judgement->facts->subjects.count; subject++) {
        for (size_t i = 0; history->series.count && i < subject->figure_count; i++) {
            struct subject_figure *figure = &subject->figures[i];
            struct series series = judgement_series(judgement, figure);

            figure->sample_count = MIN(series.sample_count, run->history.count);
            if (figure->sample_count)
                figure->samples = series.samples + series.sample_count - figure->sample_count;
        }
    }
}

void history_begin(struct judgement *judgement)
{
    take_over(judgement);
    mark_usual_figures(judgement);
}
