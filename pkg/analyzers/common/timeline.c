#include "analyzers/common/timeline.h"

static struct timeline_point higher(struct timeline_point first, struct timeline_point second)
{
    return second.bytes > first.bytes ? second : first;
}

static void halve(struct timeline *timeline)
{
    struct timeline_point *points = timeline->points;

    timeline->count /= 2;
    for (size_t i = 0; i < timeline->count; i++)
        points[i] = higher(points[2 * i], points[2 * i + 1]);
    timeline->halvings++;
}

void timeline_add(struct timeline *timeline, int64_t time, int64_t bytes)
{
    struct timeline_point point = {time, bytes};

    if (timeline->count && timeline->held < UINT64_C(1) << timeline->halvings) {
        point = higher(timeline->points[--timeline->count], point);
    } else {
        if (timeline->count == TIMELINE_MOST_POINTS)
            halve(timeline);
        timeline->held = 0;
    }
    timeline->points[timeline->count++] = point;
    timeline->held++;
}

void timeline_add_rows(const struct timeline *timeline, struct table *table)
{
    const struct timeline_point *points = timeline->points;
    size_t highest = 0;

    for (size_t i = 0; i < timeline->count; i++)
        highest = points[i].bytes > points[highest].bytes ? i : highest;
    for (size_t i = 0; i < timeline->count; i++)
        TABLE_ROW(table, cell_whole(points[i].time), cell_whole(points[i].bytes),
                  cell_text(i == highest ? "Peak" : NULL));
}
