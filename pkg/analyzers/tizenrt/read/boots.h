/*
 * Tells from a console when its board started again, and why. Give it the lines that a boot may
 * print, and note all else that the board does.
 */
#ifndef MEMGATE_ANALYZERS_TIZENRT_READ_BOOTS_H
#define MEMGATE_ANALYZERS_TIZENRT_READ_BOOTS_H

#include "base/str.h"

/* What a boot prints, in its order. A build may lack any of it. */
enum boot_stage { STAGE_NONE, STAGE_ROM, STAGE_REASON, STAGE_BANNER, STAGE_RUNNING };

struct restarts {
    int64_t count, first_line;
};

/* Zero is the start of a log. */
struct boots {
    enum boot_stage stage;
    bool has_crashed, was_told_to_reboot; /* In the boot at hand. */
    /* How the boot at hand began. */
    bool follows_crash, is_first, is_counted;
    bool has_results; /* The board has printed a result, a failure or an error. */
    /* Those that nothing announced or explained, before and after that. */
    struct restarts early, later;
    bool opens_with_boot; /* With one that is neither of those, nor planned. */
};

struct boot_sign {
    bool ends_boot;
    bool is_tizenrt;   /* No other system prints this line. */
    const char *fault; /* "a watchdog", if that ended the last boot without a crash dump. */
};

/* Without `is_judged`, as before --since, a boot is neither counted nor a fault. */
struct boot_sign boots_read(struct boots *boots, str text, int64_t line, bool is_judged);
/* For a restart that only the heap's figures show. */
void boots_count_restart(struct boots *boots, int64_t line);

/* Boots before a soak began, as by a flash tool, are no restarts. Another log cannot tell that. */
struct restarts boots_restarts(const struct boots *boots, bool is_soak);

/* Those that would be restarts too, had an earlier log begun the night. */
int64_t boots_opening(const struct boots *boots, bool is_soak);

static inline void boots_note_result(struct boots *boots)
{
    boots->stage = STAGE_RUNNING;
    boots->has_results = true;
}

/* The board is alive, so no earlier crash explains its next boot. */
static inline void boots_note_command(struct boots *boots)
{
    boots->stage = STAGE_RUNNING;
    boots->has_crashed = false;
}

/* For a line before --since: the span's first boot is then the log's first, and no restart. */
static inline void boots_forget(struct boots *boots)
{
    boots->stage = STAGE_NONE;
}

static inline void boots_note_crash(struct boots *boots)
{
    boots->has_crashed = true;
}

#endif
