#include "progress.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/units.h"

enum { BAR_WIDTH = 20 };
#define FIRST_DRAW_SECONDS 0.3
#define REDRAW_SECONDS 0.1

/* There is one terminal, so there is one of these. */
static struct {
    pthread_mutex_t lock;
    double start, next_draw;
    bool is_drawn;
} bar = {PTHREAD_MUTEX_INITIALIZER};

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool progress_start(void)
{
    bar.start = seconds_now();
    bar.next_draw = bar.start + FIRST_DRAW_SECONDS;
    return isatty(STDERR_FILENO);
}

static void draw(int64_t done_bytes, int64_t total_bytes, double elapsed)
{
    /* A pipe has no size to measure against. */
    if (done_bytes > total_bytes) {
        fprintf(stderr, "\r%s read\x1B[K", units_bytes(done_bytes).text);
        return;
    }
    double share = (double)done_bytes / (double)total_bytes;
    int filled = (int)(share * BAR_WIDTH), left = (int)(elapsed / share - elapsed + 0.5);

    fprintf(stderr, "\r[%.*s%*s] %3d%% of %s, ETA %d:%02d\x1B[K", filled, "####################",
            BAR_WIDTH - filled, "", (int)(share * 100), units_bytes(total_bytes).text, left / 60,
            left % 60);
}

void progress_update(int64_t done_bytes, int64_t total_bytes)
{
    if (pthread_mutex_trylock(&bar.lock) != 0)
        return;

    double now = seconds_now();
    if (now >= bar.next_draw) {
        draw(done_bytes, total_bytes, now - bar.start);
        bar.next_draw = now + REDRAW_SECONDS;
        bar.is_drawn = true;
    }
    pthread_mutex_unlock(&bar.lock);
}

void progress_clear(void)
{
    if (bar.is_drawn)
        fputs("\r\x1B[K", stderr);
}
