#include "analyzers/tizenrt/read/boots.h"

#include "analyzers/common/mention.h"
#include "base/pattern.h"

/* The codes are those of tinyara/reboot_reason.h. From 246 on they are Realtek's and Beken's. */
static const char *fault_of(int64_t reason)
{
    static const struct {
        int64_t codes[5];
        const char *fault;
    } faults[] = {
        {{54, 74, 80, 90, 246}, "a watchdog"},
        {{51, 71}, "a data abort"},
        {{52, 72}, "a prefetch abort"},
        {{53, 73}, "a failed allocation"},
        {{60, 75}, "an assertion"},
        {{58}, "a binary that could not be recovered"},
        {{81, 253, 254}, "a fault in another core or the secure state"},
    };

    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        for (size_t k = 0; reason && k < COUNT_OF(faults[i].codes); k++) {
            if (faults[i].codes[k] == reason)
                return faults[i].fault;
        }
    }
    return NULL;
}

static bool is_planned(int64_t reason)
{
    enum { BY_USER = 56, FOR_UPDATE = 57, PERIODIC = 59, FROM_DEEP_SLEEP = 250 };

    return reason == BY_USER || reason == FOR_UPDATE || reason == PERIODIC ||
           reason == FROM_DEEP_SLEEP;
}

static struct restarts *restarts_now(struct boots *boots)
{
    return boots->has_results ? &boots->later : &boots->early;
}

void boots_count_restart(struct boots *boots, int64_t line)
{
    struct restarts *restarts = restarts_now(boots);

    if (!restarts->count++)
        restarts->first_line = line;
}

struct restarts boots_restarts(const struct boots *boots, bool is_soak)
{
    return is_soak || !boots->early.count
               ? boots->later
               : (struct restarts){boots->early.count + boots->later.count,
                                   boots->early.first_line};
}

int64_t boots_opening(const struct boots *boots, bool is_soak)
{
    return boots->opens_with_boot + (is_soak ? boots->early.count : 0);
}

static void set_counted(struct boots *boots, bool is_counted, int64_t line)
{
    if (is_counted && !boots->is_counted)
        boots_count_restart(boots, line);
    restarts_now(boots)->count -= boots->is_counted && !is_counted;
    boots->is_counted = is_counted;
}

/* Returns whether this is the first sign that a boot has ended. */
static bool reach(struct boots *boots, enum boot_stage stage, int64_t line, bool is_judged)
{
    /* Each core has a ROM, and a tool that writes the flash resets several times. */
    bool is_new = !boots->stage || stage < boots->stage ||
                  (stage == boots->stage && stage != STAGE_ROM) || boots->was_told_to_reboot ||
                  boots->has_crashed;
    bool ends_boot = is_new && !boots->was_told_to_reboot;

    if (is_new) {
        boots->is_first = !boots->stage;
        if (boots->is_first)
            boots->opens_with_boot = is_judged && !boots->has_crashed && !boots->was_told_to_reboot;
        boots->follows_crash = boots->has_crashed;
        boots->is_counted = false;
        set_counted(boots,
                    is_judged && boots->stage && !boots->has_crashed && !boots->was_told_to_reboot,
                    line);
        boots->has_crashed = boots->was_told_to_reboot = false;
    }
    boots->stage = stage;
    return ends_boot;
}

/* What ended a boot that the log does not show may be the bench's doing, so it is only counted. */
static const char *weigh_reason(struct boots *boots, int64_t reason, int64_t line)
{
    const char *fault = boots->follows_crash ? NULL : fault_of(reason);

    if (fault || is_planned(reason)) {
        set_counted(boots, fault && boots->is_first, line);
        boots->opens_with_boot &= !boots->is_first;
    }
    return boots->is_first ? NULL : fault;
}

struct boot_sign boots_read(struct boots *boots, str text, int64_t line, bool is_judged)
{
    struct boot_sign sign = {0};
    str rest = text;
    int64_t reason;

    /* "up_initialize: [Reboot Reason] : 54" */
    if (pattern_find(&rest, "[Reboot Reason] : %d", &reason) && !mention_only(text, rest)) {
        sign.ends_boot = reach(boots, STAGE_REASON, line, is_judged);
        sign.is_tizenrt = is_judged;
        sign.fault = is_judged ? weigh_reason(boots, reason, line) : NULL;
    } else if (str_contains(text, S("ROM:[V1.1]"))) {
        sign.ends_boot = reach(boots, STAGE_ROM, line, is_judged);
    } else if (str_ends(str_trim(text), S("System Information:"))) {
        sign.ends_boot = reach(boots, STAGE_BANNER, line, is_judged);
    } else if (str_contains(text, S("Board will Reboot now")) ||
               str_contains(text, S("TASH>>reboot"))) {
        sign.ends_boot = boots->was_told_to_reboot = true;
    }
    return sign;
}
