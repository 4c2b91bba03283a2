#include "analyzers/tizenrt/analyse/board.h"

#include "base/hash.h"

void board_observe(struct board *board, int64_t line, struct source *out)
{
    if (!board->observation)
        board->observation = source_observe(out, board->tool, line);
    /* A board that several tests drive in turn is none of them. */
    if (board->observation->test != source_test_at(out, line))
        board->observation->test = NULL;
}

void board_saw(struct board *board, int64_t line, struct source *out)
{
    board_observe(board, line, out);
    boots_note_result(&board->boots);
}

struct cause board_cause(const struct board *board, enum finding_kind kind, const char *sort)
{
    uint64_t seed = cause_seed(board->tool, kind, 1);

    return (struct cause){board->tool, kind, sort ? hash_str(seed, str_of(sort)) : seed};
}

void board_add(struct board *board, struct occurrence occurrence, struct source *out)
{
    board_saw(board, occurrence.line, out);
    occurrence.observation = board->observation;
    source_add(out, &occurrence);
}

static uint64_t task_key(int64_t pid, int64_t boot)
{
    return hash_int((uint64_t)pid, (uint64_t)boot);
}

void board_name_task(struct board *board, int64_t pid, str name, struct source *out)
{
    if (!name.len)
        return;

    size_t index = intern_index(&board->task_names, &out->arena, name);
    map_put(&board->task_index, task_key(pid, board->boot), index);
}

const char *board_task(const struct board *board, int64_t pid, int64_t boot)
{
    size_t index = map_get(&board->task_index, task_key(pid, boot));

    return index == MAP_ABSENT ? NULL : board->task_names.texts.items[index];
}

void board_begin_crash(struct board *board, str file, int64_t line, struct source *out)
{
    if (board->crash.line)
        board_end_crash(board);
    board->crash.line = line;
    board->crash.ending = source_format(out, "crashed at an assertion in %.*s", STR_ARG(file));
    board->crash_count++;
    boots_note_crash(&board->boots);
}

void board_add_reset(struct board *board, const char *fault, int64_t line, struct source *out)
{
    if (!board->first_unexplained.line)
        board->first_unexplained =
            (struct board_crash){line, source_format(out, "was reset by %s", fault)};
    board->crash_count++;
}

void board_explain_crash(struct board *board)
{
    board->crash.is_explained = true;
    boots_note_crash(&board->boots);
}

void board_end_crash(struct board *board)
{
    struct board_crash *first =
        board->crash.is_explained ? &board->first_explained : &board->first_unexplained;

    if (!first->line && (board->crash.line || board->crash.is_explained))
        *first = board->crash;
    board->crash = (struct board_crash){0};
}

/*
 * A board that restarts does not try its test again, and a leak check after the restart sees a
 * fresh heap. So a crash in any boot cuts the whole log short.
 */
void board_set_end(struct board *board, bool is_whole, struct source *out)
{
    const struct board_crash *unexplained = &board->first_unexplained;
    struct observation *observation = board->observation;
    bool has_fatal_finding = board->first_explained.is_explained;

    if (!board->crash_count) {
        observation->end = is_whole && !has_fatal_finding ? END_PASSED : END_UNSEEN;
        return;
    }
    observation->end = END_DIED;
    observation->ending = unexplained->line ? unexplained->ending : board->first_explained.ending;
    observation->line = unexplained->line ? unexplained->line : observation->line;
    /* The gate would take that finding as the cause of this crash too. */
    if (unexplained->line && has_fatal_finding)
        source_problem(out, PROBLEM_INCONCLUSIVE, unexplained->line,
                       "the board %s, which no finding explains; mend that crash",
                       unexplained->ending);
}

void board_release(struct board *board)
{
    code_map_release(&board->code);
    intern_release(&board->task_names);
    map_release(&board->task_index);
}
