#include "model/stored/evidence.h"

/* The keys of "checked_by". */
static const char *const leak_keys[LEAK_CHECK_COUNT] = {[LEAK_CHECK_OFF] = "leaks_off",
                                                        [LEAK_CHECK_REPORTED] = "leaks_by_report",
                                                        [LEAK_CHECK_SEEN] = "leaks"};

static void put_tools(struct json_writer *json, const char *key, uint32_t tools,
                      const struct catalog *catalog)
{
    if (!tools)
        return;
    json_put_array(json, key, JSON_TIGHT);
    for (size_t i = 0; i < catalog->count; i++) {
        if (tools >> i & 1)
            json_put_text(json, NULL, catalog->tools[i]->name);
    }
    json_put_end(json);
}

void encode_evidence(struct json_writer *json, const struct evidence *evidence,
                     const struct catalog *catalog)
{
    const struct checkers *checkers = &evidence->checked_by;

    json_put_text(json, "end", end_names[evidence->end]);
    json_put_text(json, "output", output_names[evidence->output]);
    json_put_some_hash(json, "died_of", evidence->died_of ? evidence->died_of->fingerprint : 0);
    if (!checkers->errors && !checkers->leaks[LEAK_CHECK_OFF] && !evidence_leak_checkers(evidence))
        return;
    json_put_object(json, "checked_by", JSON_TIGHT);
    for (int check = LEAK_CHECK_SEEN; check > LEAK_CHECK_UNSEEN; check--)
        put_tools(json, leak_keys[check], checkers->leaks[check], catalog);
    put_tools(json, "errors", checkers->errors, catalog);
    json_put_end(json);
}

static void put_leak_check(struct json_writer *json, enum leak_check_state state)
{
    json_put_some_text(json, "leak_check", state ? leak_check_names[state] : NULL);
}

void encode_try_evidence(struct json_writer *json, const struct test_try *test)
{
    json_put_text(json, "end", end_names[test->end]);
    json_put_some_text(json, "ending", test->how_it_ended);
    json_put_text(json, "output", output_names[test->output]);
    json_put_some_text(json, "advice", test->advice);
    json_put_some_text(json, "checker", test->checker);
    put_leak_check(json, test->leak_check);
}

void encode_observation_evidence(struct json_writer *json, const struct observation *observation)
{
    json_put_text(json, "end", end_names[observation->end]);
    json_put_some_text(json, "ending", observation->ending);
    put_leak_check(json, observation->leak_check);
}

static uint32_t decode_tools(struct decoder *decoder, const struct json *list)
{
    uint32_t tools = 0;

    JSON_EACH (item, decode_array(decoder, list))
        tools |= catalog_bit(decoder->catalog, decode_tool(decoder, item));
    return tools;
}

static enum end decode_end(struct decoder *decoder, const struct json *object)
{
    return (enum end)decode_choice(decoder, decode_need(decoder, object, "end"), end_names,
                                   END_COUNT);
}

static enum output decode_output(struct decoder *decoder, const struct json *object)
{
    return (enum output)decode_choice(decoder, decode_need(decoder, object, "output"), output_names,
                                      OUTPUT_COUNT);
}

static enum leak_check_state decode_leak_check(struct decoder *decoder, const struct json *object)
{
    return (enum leak_check_state)decode_choice(decoder, json_member(object, "leak_check"),
                                                leak_check_names, LEAK_CHECK_COUNT);
}

static bool has_flag(const struct json *object, const char *key)
{
    return decode_flag(json_member(object, key));
}

/* Version 2 called every log finished that had no sign of a death, which was a guess. */
static struct evidence subject_of_version_2(struct decoder *decoder, const struct json *object,
                                            const struct accepted_subject *subject)
{
    uint32_t checked = decode_tools(decoder, json_member(object, "checked"));
    bool was_stated = subject->naming != NAMED_BY_LOG || checked || json_member(object, "totals");
    bool has_passed = !subject->never_finished && !has_flag(object, "ended_early") &&
                      !has_flag(object, "never_passed");

    return (struct evidence){!has_passed ? END_NOT_PASSED
                             : was_stated && !has_flag(object, "shows_only_failure") ? END_PASSED
                                                                                     : END_UNSEEN,
                             .checked_by.leaks[LEAK_CHECK_SEEN] = checked};
}

void decode_subject_evidence(struct decoder *decoder, const struct json *object,
                             struct accepted_subject *subject)
{
    const struct json *checked_by = json_member(object, "checked_by");
    struct evidence *evidence = &subject->evidence;

    subject->never_finished = has_flag(object, "never_finished");
    if (decoder->version < 3) {
        *evidence = subject_of_version_2(decoder, object, subject);
        subject->never_finished |= has_flag(object, "shows_only_failure");
        return;
    }
    evidence->end = decode_end(decoder, object);
    evidence->output = decode_output(decoder, object);
    for (int check = LEAK_CHECK_SEEN; check > LEAK_CHECK_UNSEEN; check--)
        evidence->checked_by.leaks[check] =
            decode_tools(decoder, json_member(checked_by, leak_keys[check]));
    evidence->checked_by.errors = decode_tools(decoder, json_member(checked_by, "errors"));
}

static void try_of_version_2(struct decoder *decoder, const struct json *object,
                             struct test_try *test)
{
    static const char *const endings[] = {"open",    "passed",  "failed",    "skipped",
                                          "unknown", "crashed", "timed out", "not started"};
    static const enum end ends[] = {END_DIED,       END_PASSED, END_FAILED,    END_SKIPPED,
                                    END_NOT_PASSED, END_DIED,   END_TIMED_OUT, END_DIED};
    const char *disabled = decode_name(decoder, json_member(object, "disabled_checker"));

    test->end = ends[decode_choice(decoder, decode_need(decoder, object, "ending"), endings,
                                   COUNT_OF(endings))];
    /* Such ends were guessed from a run time, or from words near "Killed". */
    if (has_flag(object, "may_hide_end") || (!test->name && test->end == END_NOT_PASSED))
        test->end = END_UNSEEN;
    test->output =
        has_flag(object, "abridged") || (test->is_case && !has_flag(object, "keeps_output"))
            ? OUTPUT_ABSENT
            : OUTPUT_WHOLE;
    test->leak_check = test->checker ? LEAK_CHECK_SEEN
                       : disabled    ? LEAK_CHECK_OFF
                                     : LEAK_CHECK_UNSEEN;
    test->checker = test->checker ? test->checker : disabled;
}

void decode_try_evidence(struct decoder *decoder, const struct json *object, struct test_try *test)
{
    test->checker = decode_name(decoder, json_member(object, "checker"));
    if (decoder->version < 3) {
        try_of_version_2(decoder, object, test);
        return;
    }
    test->end = decode_end(decoder, object);
    test->how_it_ended = decode_name(decoder, json_member(object, "ending"));
    test->output = decode_output(decoder, object);
    test->advice = decode_name(decoder, json_member(object, "advice"));
    test->leak_check = decode_leak_check(decoder, object);
}

void decode_observation_evidence(struct decoder *decoder, const struct json *object,
                                 struct observation *observation)
{
    static const enum end ends[OUTCOME_COUNT] = {
        [OUTCOME_FINISHED] = END_PASSED, [OUTCOME_CUT_SHORT] = END_DIED};

    observation->ending = decode_name(decoder, json_member(object, "ending"));
    if (decoder->version >= 3) {
        observation->end = decode_end(decoder, object);
        observation->leak_check = decode_leak_check(decoder, object);
        return;
    }
    observation->end = ends[decode_choice(decoder, decode_need(decoder, object, "outcome"),
                                          outcome_names, OUTCOME_COUNT)];
    if (has_flag(object, "checked_leaks"))
        observation->leak_check =
            observation->tool->silent_when_healthy || has_flag(object, "silent_when_healthy")
                ? LEAK_CHECK_REPORTED
                : LEAK_CHECK_SEEN;
}
