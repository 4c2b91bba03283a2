/* results.sarif: SARIF 2.1.0, as GitHub's code scanning takes it. */
#include "base/json_writer.h"
#include "base/version.h"
#include "report/reporter.h"
#include "report/summary/item.h"
#include "report/summary/next_step.h"
#include "report/summary/phrases.h"

#define SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"

/* GitHub keeps 5,000 results of a run. */
enum { MOST_RESULTS = 5000, MOST_WITH_STACKS = 500, MOST_FRAMES = 16, MOST_NOTIFICATIONS = 100 };

struct sarif {
    struct json_writer json;
    const struct summary *summary;
    struct buf text;
    size_t results, left_out;
};

struct sarif_rule {
    const char *id, *title, *description;
};

/* By the kind of finding. Notes are left out, and limits take their place. */
static const struct sarif_rule rules[] = {
    {"limit", "Broken memory limit", "A metric is beyond the limit that a rule sets."},
    {"leak", "Memory leak", "Memory was allocated and never freed."},
    {"oom", "Out of memory", "An allocation failed, or a process was killed for its memory."},
    {"error", "Memory error", "Memory was read, written or freed in a way that is not valid."},
};

/* Writes {"text": ...} from the pending text. */
static void put_message(struct sarif *sarif, const char *key, const char *text)
{
    buf_add(&sarif->text, str_of(text));
    json_put_object(&sarif->json, key, JSON_ONE_LINE);
    json_put_text(&sarif->json, "text", buf_cstr(&sarif->text));
    json_put_end(&sarif->json);
    sarif->text.len = 0;
}

/* In a message, SARIF reads brackets as links and braces as placeholders. */
static void put_result_message(struct sarif *sarif)
{
    struct buf plain = sarif->text;

    sarif->text = (struct buf){0};
    for (size_t i = 0; i < plain.len; i++) {
        char c = plain.ptr[i];

        if (c == '[' || c == ']' || c == '\\')
            buf_add_char(&sarif->text, '\\');
        else if (c == '{' || c == '}')
            buf_add_char(&sarif->text, c);
        buf_add_char(&sarif->text, c);
    }
    put_message(sarif, "message", NULL);
    buf_release(&plain);
}

static void put_tool(struct sarif *sarif)
{
    struct json_writer *json = &sarif->json;

    json_put_object(json, "tool", JSON_LINES);
    json_put_object(json, "driver", JSON_LINES);
    json_put_text(json, "name", "memgate");
    json_put_text(json, "version", MEMGATE_VERSION);
    json_put_array(json, "rules", JSON_LINES);
    for (const struct sarif_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        json_put_object(json, NULL, JSON_ONE_LINE);
        json_put_text(json, "id", rule->id);
        put_message(sarif, "shortDescription", rule->title);
        put_message(sarif, "fullDescription", rule->description);
        put_message(sarif, "help",
                    "Follow the result's advice. If it is intended, accept it with --accept-only, "
                    "or change memgate.yml. report.html has the whole analysis.");
        json_put_end(json);
    }
    json_put_end(json);
    json_put_end(json);
    json_put_end(json);
}

static void put_physical_location(struct sarif *sarif, const char *file, int64_t line)
{
    struct json_writer *json = &sarif->json;

    buf_add(&sarif->text, *file == '/' ? S("file://") : S(""));
    phrase_uri_path(&sarif->text, str_of(file));
    json_put_object(json, "physicalLocation", JSON_ONE_LINE);
    json_put_object(json, "artifactLocation", JSON_ONE_LINE);
    json_put_text(json, "uri", buf_cstr(&sarif->text));
    json_put_end(json);
    json_put_object(json, "region", JSON_ONE_LINE);
    json_put_whole(json, "startLine", MAX(MIN(line, INT32_MAX), 1));
    json_put_end(json);
    json_put_end(json);
    sarif->text.len = 0;
}

/* A result must have one. Without a line of code it is the rule's line, or else the log's. */
static void put_location(struct sarif *sarif, const struct item *item)
{
    struct frame place = item_place_to_annotate(sarif->summary, item);

    if (!place.file && item->listed)
        place = (struct frame){.file = item->listed->finding->places->source->name,
                               .line = item->listed->finding->places->occurrence->line};
    json_put_array(&sarif->json, "locations", JSON_ONE_LINE);
    json_put_object(&sarif->json, NULL, JSON_ONE_LINE);
    put_physical_location(sarif, place.file ? place.file : "memgate.yml", place.line);
    json_put_end(&sarif->json);
    json_put_end(&sarif->json);
}

static void put_stack(struct sarif *sarif, const struct stack *stack, const struct frame *blame)
{
    struct json_writer *json = &sarif->json;
    size_t first = stack_first_shown(stack, blame, MOST_FRAMES);

    json_put_object(json, NULL, JSON_ONE_LINE);
    put_message(sarif, "message", stack->title ? stack->title : "Stack");
    json_put_array(json, "frames", JSON_ONE_LINE);
    for (size_t i = first; i < MIN(stack->frame_count, first + MOST_FRAMES); i++) {
        const struct frame *frame = &stack->frames[i];
        const char *path = checkout_path(sarif->summary->checkout, frame->file);

        json_put_object(json, NULL, JSON_ONE_LINE);
        json_put_object(json, "location", JSON_ONE_LINE);
        if (frame->file)
            put_physical_location(sarif, path ? path : frame->file, frame->line);
        buf_add(&sarif->text, str_of(frame->function ? frame->function : "?"));
        put_result_message(sarif);
        json_put_end(json);
        json_put_end(json);
    }
    json_put_end(json);
    json_put_end(json);
}

static void put_finding_keys(struct sarif *sarif, const struct finding *finding)
{
    static const char *const states[FINDING_STATUS_COUNT] = {
        [FINDING_NEW] = "new", [FINDING_GROWN] = "updated", [FINDING_KNOWN] = "unchanged"};
    struct json_writer *json = &sarif->json;
    const struct cause *cause = finding->cause;

    json_put_text(json, "baselineState", states[finding->status]);
    /* The upload computes primaryLocationLineHash, and warns of one that differs. */
    json_put_object(json, "partialFingerprints", JSON_ONE_LINE);
    json_put_hash(json, "memgate/v1", cause->fingerprint);
    json_put_end(json);
    if (sarif->results > MOST_WITH_STACKS || !cause->stack_count)
        return;
    json_put_array(json, "stacks", JSON_ONE_LINE);
    for (size_t i = 0; i < cause->stack_count; i++)
        put_stack(sarif, &cause->stacks[i], &cause->blame);
    json_put_end(json);
}

static void put_result(struct sarif *sarif, const struct item *item)
{
    const struct finding *finding = item->listed ? item->listed->finding : NULL;
    struct json_writer *json = &sarif->json;
    struct buf *text = &sarif->text;

    if (sarif->results == MOST_RESULTS) {
        sarif->left_out++;
        return;
    }
    sarif->results++;
    json_put_object(json, NULL, JSON_ONE_LINE);
    json_put_text(json, "ruleId", rules[finding ? finding->cause->kind : 0].id);
    json_put_text(json, "level", item_tone(item) == TONE_BAD ? "error" : "warning");
    item_add_label(text, item);
    buf_add(text, S(": "));
    item_add_text(text, item);
    buf_add(text, finding ? S(", ") : S(""));
    item_add_where(text, sarif->summary, item);
    buf_add(text, finding ? S(".") : S(""));
    for (size_t i = 0; item->listed && i < MIN(item->listed->cause_count, MOST_NAMED_CAUSES); i++) {
        buf_add_char(text, ' ');
        item_add_cause(text, item->listed, i);
        buf_add_char(text, '.');
    }
    if (next_step_advice(item))
        buf_printf(text, " %s", next_step_advice(item));
    put_result_message(sarif);
    put_location(sarif, item);
    if (finding)
        put_finding_keys(sarif, finding);
    json_put_end(json);
}

/* GitHub ignores SARIF's suppressions, so a suppressed finding would be an open alert. */
static void put_results(struct sarif *sarif)
{
    const struct summary *summary = sarif->summary;

    json_put_array(&sarif->json, "results", JSON_LINES);
    VEC_EACH (const struct item, item, &summary->items[ITEM_LIMIT])
        put_result(sarif, item);
    VEC_EACH (const struct listed_finding, listed, &summary->findings) {
        struct item item = item_of_finding(listed);

        if (listed->finding->cause->kind != KIND_NOTE && listed->finding->status <= FINDING_KNOWN)
            put_result(sarif, &item);
    }
    VEC_EACH (const struct item, item, &summary->items[ITEM_WARNING]) {
        if (item->check->kind == CHECK_RULE)
            put_result(sarif, item);
    }
    json_put_end(&sarif->json);
}

static void put_notification(struct sarif *sarif, const char *level)
{
    json_put_object(&sarif->json, NULL, JSON_ONE_LINE);
    json_put_text(&sarif->json, "level", level);
    put_result_message(sarif);
    json_put_end(&sarif->json);
}

static void put_invocation(struct sarif *sarif)
{
    static const enum item_kind kinds[] = {ITEM_NOTICE, ITEM_PROBLEM, ITEM_BASELINE, ITEM_NOTE,
                                           ITEM_GROWTH};
    const struct summary *summary = sarif->summary;
    struct json_writer *json = &sarif->json;

    json_put_array(json, "invocations", JSON_LINES);
    json_put_object(json, NULL, JSON_LINES);
    json_put_flag(json, "executionSuccessful", !summary->items[ITEM_PROBLEM].count);
    json_put_array(json, "toolExecutionNotifications", JSON_LINES);
    for (const enum item_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        for (size_t i = 0; i < MIN(summary->items[*kind].count, MOST_NOTIFICATIONS); i++) {
            item_add_text(&sarif->text, &summary->items[*kind].items[i]);
            put_notification(sarif, *kind == ITEM_PROBLEM ? "error" : "note");
        }
    }
    if (summary->outcomes) {
        buf_add(&sarif->text, str_of(summary->outcomes));
        put_notification(sarif, "note");
    }
    if (sarif->left_out) {
        phrase_more(&sarif->text, sarif->left_out, "result");
        buf_add(&sarif->text, S(" did not fit; results.json has them all."));
        put_notification(sarif, "warning");
    }
    json_put_end(json);
    json_put_end(json);
    json_put_end(json);
}

static bool write_sarif(const struct summary *summary, const char *path, struct error *err)
{
    struct sarif sarif = {.summary = summary};
    struct json_writer *json = &sarif.json;

    json_writer_open(json, path);
    json_put_object(json, NULL, JSON_LINES);
    json_put_text(json, "$schema", SCHEMA);
    json_put_text(json, "version", "2.1.0");
    json_put_array(json, "runs", JSON_LINES);
    json_put_object(json, NULL, JSON_LINES);
    put_tool(&sarif);
    put_results(&sarif);
    put_invocation(&sarif);
    json_put_end(json);
    json_put_end(json);
    json_put_end(json);
    buf_release(&sarif.text);
    return json_writer_close(json, err);
}

const struct reporter sarif_reporter = {
    "sarif",
    {{"results.sarif",
      "{\"$schema\": \"" SCHEMA "\", \"version\": \"2.1.0\", "
      "\"runs\": [{\"tool\": {\"driver\": {\"name\": \"memgate\"",
      write_sarif}}};
