#include "analyzers/sanitizer/overlap.h"

void overlap_open(struct overlap *overlap, struct observation *observation, bool is_fault,
                  bool can_fail, int64_t line)
{
    if (overlap->first_line)
        overlap->is_shared = true;
    else
        overlap->first_line = line;
    *(is_fault ? &overlap->open_faults : &overlap->open_leaks) += 1;
    overlap->has_fault |= is_fault;
    overlap->can_fail |= can_fail;
    vec_push(&overlap->observations, observation);
}

void overlap_await_stack(struct overlap *overlap, const struct headline *leak, int64_t line)
{
    const struct headline *earlier = &overlap->awaited_leak;

    /* Between equal headlines it does not matter which stack is whose. */
    overlap->awaited_differ =
        overlap->awaited && (overlap->awaited_differ || leak->is_direct != earlier->is_direct ||
                             leak->amount.bytes != earlier->amount.bytes ||
                             leak->amount.count != earlier->amount.count);
    overlap->awaited++;
    overlap->awaited_leak = *leak;
    overlap->awaited_line = line;
    amount_add(&overlap->listed, leak->amount);
}

enum frame_owner overlap_frame(struct overlap *overlap, int64_t number)
{
    bool starts_leak = overlap->awaited && (!number || !overlap->is_shared);

    if (overlap->is_shared) {
        overlap->has_mixed_frames |= number != overlap->next_frame;
        overlap->has_mixed_frames |= !number && !starts_leak && !overlap->open_faults;
    }
    overlap->next_frame = number_add(number, 1);
    overlap->awaited -= starts_leak;
    if (overlap->has_mixed_frames)
        return OWNER_UNKNOWN;
    if (!starts_leak)
        return OWNER_CURRENT;
    overlap->has_lost_stacks |= overlap->awaited_differ;
    return overlap->awaited_differ ? OWNER_UNKNOWN : OWNER_AWAITED_LEAK;
}

/* Growth is judged by process, and two records of one finding may be of one process or of two. */
void overlap_note_leak(struct overlap *overlap, uint64_t fingerprint, uint64_t stack)
{
    if (map_intern(&overlap->stacks, fingerprint, (size_t)stack) != (size_t)stack)
        overlap->has_unsure_totals |= overlap->is_shared;
}

static void report_mixed(const struct overlap *overlap, struct source *out)
{
    const char *leaks =
        overlap->listed.bytes
            ? source_format(out, ", with %s of leaks", units_bytes(overlap->listed.bytes).text)
            : "";

    source_problem(
        out, PROBLEM_INCONCLUSIVE, overlap->first_line,
        "the sanitizer reports of several processes are mixed here%s, and cannot be told "
        "apart; give each process a file of its own with log_path, as in "
        "ASAN_OPTIONS=log_path=logs/asan",
        leaks);
}

bool overlap_settle(struct overlap *overlap, struct source *out)
{
    bool is_cut = overlap->open_leaks || overlap->open_faults;
    /* A report that never ends may just have been cut before the next one began. */
    bool were_at_once = overlap->is_shared && !is_cut;
    /* A fault's later stacks have no headline to count, so none near it can be trusted. */
    bool is_void = overlap->has_mixed_frames || (were_at_once && overlap->has_fault);
    bool is_mixed = is_void || overlap->has_lost_stacks ||
                    (were_at_once && (overlap->awaited || overlap->has_unsure_totals));

    for (size_t i = 0; is_void && i < overlap->processes.count; i++)
        source_retract(out, &sanitizer_analyzer.tool, overlap->processes.items[i]);
    VEC_EACH (struct observation *const, each, &overlap->observations) {
        struct observation *observation = *each;

        if (is_cut || is_mixed) {
            observation->leak_check = LEAK_CHECK_UNSEEN;
            if (is_void || observation->end == END_PASSED)
                observation->end = END_UNSEEN;
        } else if (!overlap->has_fault) {
            observation->end = END_PASSED;
            observation->leak_check = MAX(observation->leak_check, LEAK_CHECK_REPORTED);
        }
    }
    if (is_mixed && overlap->can_fail)
        report_mixed(overlap, out);
    if (is_cut && overlap->can_fail)
        source_problem(out, PROBLEM_TRUNCATED, overlap->first_line,
                       "a sanitizer's report ends before its SUMMARY line; keep the whole log, "
                       "and leave print_summary on");
    vec_release(&overlap->processes);
    vec_release(&overlap->observations);
    map_release(&overlap->stacks);
    *overlap = (struct overlap){0};
    return !is_cut && !is_mixed;
}
