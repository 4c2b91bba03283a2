#include "analyzers/singlestore/entry.h"

#include <time.h>

#include "analyzers/common/mention.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/units.h"

enum { LONGEST_PREFIX = 256 };

static bool is_stamp(const char *text)
{
    static const char shape[] = "9999-99-99 99:99:99.999";

    for (size_t i = 0; i < STAMP_LENGTH; i++) {
        if (shape[i] == '9' ? !char_is_digit(text[i]) : text[i] != shape[i])
            return false;
    }
    return true;
}

static bool take_stamp(str *text, str *stamp)
{
    for (size_t at = 0; at + STAMP_LENGTH <= text->len && at < LONGEST_PREFIX; at++) {
        if (text->ptr[at + 4] == '-' && is_stamp(text->ptr + at)) {
            *stamp = (str){text->ptr + at, STAMP_LENGTH};
            *text = str_skip(*text, at + STAMP_LENGTH);
            return true;
        }
    }
    return false;
}

static int two_digits(const char *text)
{
    return (text[0] - '0') * 10 + text[1] - '0';
}

static int64_t time_of(const char *stamp, struct calendar *calendar)
{
    int year = two_digits(stamp) * 100 + two_digits(stamp + 2);
    int month = two_digits(stamp + 5), day = two_digits(stamp + 8);
    int date = (year * 100 + month) * 100 + day;
    int minutes = two_digits(stamp + 11) * 60 + two_digits(stamp + 14);

    if (date != calendar->date) {
        struct tm midnight = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};

        *calendar = (struct calendar){date, (int64_t)timegm(&midnight) * 1000};
    }
    return calendar->midnight_ms + (minutes * 60 + two_digits(stamp + 17)) * 1000 +
           two_digits(stamp + 20) * 10 + stamp[22] - '0';
}

/* "61398900 2025-03-03 11:07:41.398  ERROR: " and "error (2025-03-03 11:07:41.398) " */
static bool take_level(str *rest, str before_stamp, str *level)
{
    if (str_take_suffix(&before_stamp, S(" ("))) {
        *level = before_stamp;
        str_cut_last(before_stamp, S(" "), NULL, level);
        str_cut_last(*level, S("\t"), NULL, level);
        return str_take(rest, S(")"));
    }
    *level = str_take_word(rest);
    return str_take_suffix(level, S(":"));
}

/* "Thread 99909 (ntid 3336646, conn id -1): ", also after "BackgroundMerger[2] " and the like. */
static void take_writer(str *message, struct writer *writer)
{
    str rest = *message, before = {0};
    struct writer found = {.connection = NUMBER_NONE};

    if (!str_take(&rest, S("Thread "))) {
        /* A tag after the message proper is part of a query. */
        if (!str_cut(str_head(rest, LONGEST_PREFIX), S(" Thread "), &before, NULL) ||
            str_contains(before, S("Query text:")))
            return;
        rest = str_skip(rest, before.len + S(" Thread ").len);
    }
    if (!number_take(&rest, &found.thread) || !str_take(&rest, S(" (ntid ")) ||
        !number_take(&rest, &found.ntid))
        return;
    if (str_take(&rest, S(", conn id ")))
        number_take_signed(&rest, &found.connection);
    if (!str_take(&rest, S(")")))
        return;
    str_take(&rest, S(":"));
    *message = str_trim_left(rest);
    *writer = found;
}

void entry_read(struct entry *entry, str line, struct calendar *calendar)
{
    str rest = line, stamp, level;

    *entry = (struct entry){.writer = {NUMBER_NONE, NUMBER_NONE, NUMBER_NONE}, .message = line};
    /* A collector may have put its own time first. */
    for (str from = line;; from = str_skip(line, (size_t)(stamp.ptr - line.ptr) + STAMP_LENGTH)) {
        rest = from;
        if (line.len - from.len > LONGEST_PREFIX || !take_stamp(&rest, &stamp))
            return;

        str before = str_head(line, (size_t)(stamp.ptr - line.ptr));
        if (take_level(&rest, before, &level))
            break;
    }
    if (mention_only(line, stamp))
        return;
    entry->stamp = stamp;
    entry->time_ms = time_of(stamp.ptr, calendar);
    entry->is_error = str_eq_nocase(level, S("error")) || str_eq(level, S("FATAL"));
    entry->is_warning = str_eq_nocase(str_head(level, 4), S("warn"));
    entry->message = str_trim(rest);
    take_writer(&entry->message, &entry->writer);
}

static bool is_name_char(char c)
{
    return char_is_letter(c) || char_is_digit(c) || c == '_';
}

/* "56810.1 (+24520.9) MB", "176.000 MB"; other rows hold "37", "12 ms" or words. */
static void read_size(struct dump_row *row)
{
    str rest = row->value;
    double size, change = 0;

    row->bytes = row->change_bytes = NUMBER_NONE;
    row->is_damaged = !rest.len;
    if (!number_take_real(&rest, &size))
        return;

    bool has_change = str_take(&rest, S(" ("));
    row->is_damaged = true;
    if (has_change && !(number_take_real(&rest, &change) && str_take(&rest, S(")"))))
        return;

    str unit = str_trim_left(rest);
    int64_t factor = str_eq(unit, S("MB")) ? MIB : unit.len > 1 ? units_factor(unit) : 0;
    if (!factor)
        return;
    row->is_damaged = false;
    row->bytes = number_round(size * (double)factor);
    if (has_change)
        row->change_bytes = number_round(change * (double)factor);
}

/* "trace_SendRow: Alloc_variable :  173.875 (+158.875) MB"; older engines name no function. */
bool entry_as_row(const struct entry *entry, struct dump_row *row)
{
    str rest = entry->message;
    size_t length = 0;

    row->is_traced = str_take(&rest, S("trace_SendRow: "));
    while (length < rest.len && is_name_char(rest.ptr[length]))
        length++;
    row->name = str_head(rest, length);
    rest = str_skip(rest, length);
    if (!entry->stamp.len || !length || !(str_take(&rest, S(" :")) || row->is_traced))
        return false;
    row->value = str_trim_left(rest);
    read_size(row);
    return true;
}

/*
 * "operator(): Current query memory: 602.375000 Average query memory: 301.187500 Mb Activity name:
 * Select_t__et_al_8ff34785799e5cbd agg name: Select_t_d8482026667c45c7 Query text: SELECT ..."
 */
bool entry_as_query(const struct entry *entry, struct query_line *query)
{
    str rest = entry->message;

    if (!entry->stamp.len || !pattern_find(&rest, "Current query memory:"))
        return false;
    *query = (struct query_line){0};
    query->is_damaged =
        !pattern_take(&rest, " %f%sActivity name:%s agg name:%s Query text:", &query->megabytes,
                      NULL, &query->activity, &query->name) ||
        query->megabytes < 0;
    query->activity = str_trim(query->activity);
    query->name = str_trim(query->name).len ? str_trim(query->name) : query->activity;
    query->text = str_trim(rest);
    return true;
}

static int64_t bytes_in(double megabytes)
{
    return megabytes > 0 ? number_round(megabytes * (double)MIB) : 0;
}

/* Moves *rest past `words`, if the engine or a client printed them. */
static bool find_printed(const struct entry *entry, str words, str *rest)
{
    str before;

    if (!str_cut(entry->message, words, &before, rest))
        return false;
    /* Python's drivers quote the server: "OperationalError: (1712, 'Not enough ...')". */
    str message = str_skip(entry->message, before.len);
    if (pattern_find(&before, ": (17%d,", NULL) || pattern_find(&before, "Error) (17%d,", NULL))
        message = before;
    return !mention_only(entry->message, message);
}

/* "Nonfatal buffer manager memory allocation failure. The maximum_memory parameter (9 MB) has" */
static bool is_buffer_failure(const struct entry *entry, struct failure *failure)
{
    str rest;
    double limit = 0;

    if (!find_printed(entry, S("buffer manager memory allocation failure"), &rest))
        return false;

    bool has_limit = pattern_find(&rest, "maximum_memory parameter (%f MB)", &limit);
    *failure = (struct failure){.shortage = SHORT_MAXIMUM, .limit_bytes = bytes_in(limit)};
    return has_limit || entry->stamp.len;
}

/* "Memory used by MemSQL (1740.25 Mb) has reached the 'maximum_memory' setting (1800 Mb)" */
static bool is_maximum_reached(const struct entry *entry, struct failure *failure)
{
    str rest;
    double used, limit = 0;

    if (!find_printed(entry, S("Memory used by "), &rest) ||
        !pattern_take(&rest, "%s(%f %w has reached the %smaximum_memory", NULL, &used, NULL, NULL))
        return false;
    pattern_find(&rest, " setting (%f", &limit);
    *failure = (struct failure){0, SHORT_MAXIMUM, bytes_in(limit), bytes_in(used)};
    return true;
}

/* "ERROR 1712 (HY000): Not enough memory available to complete the current request." */
static bool is_request_refused(const struct entry *entry, struct failure *failure)
{
    str rest;

    *failure = (struct failure){.shortage = SHORT_MAXIMUM};
    return find_printed(entry, S("Not enough memory available to complete the current request"),
                        &rest) &&
           (entry->is_error || entry->is_warning ||
            str_contains(str_head(entry->message, entry->message.len - rest.len), S("1712")) ||
            str_starts(rest, S(". The request was not processed.")));
}

/*
 * "Memory usage by SingleStore for tables (900 MB) has reached the value of 'maximum_table_memory'
 * global variable (900 MB). This query cannot be executed."
 */
static bool is_table_limit_reached(const struct entry *entry, struct failure *failure)
{
    str rest;
    double used, limit = 0;

    if (!find_printed(entry, S("Memory usage by "), &rest) ||
        !pattern_take(&rest, "%s for tables (%f %w has reached the %smaximum_table_memory", NULL,
                      &used, NULL, NULL))
        return false;
    pattern_find(&rest, " variable (%f", &limit);
    *failure = (struct failure){0, SHORT_TABLES, bytes_in(limit), bytes_in(used)};
    return true;
}

/* "Failed to allocate 8388608 bytes of memory from kernel. Error 12: Cannot allocate memory" */
static bool is_kernel_refusal(const struct entry *entry, struct failure *failure)
{
    str rest;

    *failure = (struct failure){.shortage = SHORT_SYSTEM};
    return find_printed(entry, S("Failed to allocate "), &rest) &&
           pattern_take(&rest, "%g bytes of memory from kernel", &failure->requested_bytes);
}

/* "Out of memory allocating transaction buffer of size 64 MB." */
static bool is_transaction_buffer_failure(const struct entry *entry, struct failure *failure)
{
    str rest;

    *failure = (struct failure){.shortage = SHORT_UNKNOWN};
    return find_printed(entry, S("Out of memory allocating transaction buffer of size "), &rest) &&
           units_take_bytes(&rest, &failure->requested_bytes);
}

/* "ReportOOMError: ...", but not libvirt's virReportOOMError. */
static bool is_oom_report(const struct entry *entry, struct failure *failure)
{
    const str word = S("ReportOOMError");
    str rest;

    *failure = (struct failure){.shortage = SHORT_UNKNOWN};
    if (!entry->stamp.len || !find_printed(entry, word, &rest) ||
        (rest.len && is_name_char(*rest.ptr)))
        return false;

    size_t at = entry->message.len - rest.len - word.len;
    return !at || (entry->message.ptr[at - 1] == ' ' && entry->writer.thread != NUMBER_NONE &&
                   (entry->is_error || entry->is_warning));
}

bool entry_as_failure(const struct entry *entry, struct failure *failure)
{
    static bool (*const forms[])(const struct entry *, struct failure *) = {
        is_buffer_failure, is_table_limit_reached,        is_maximum_reached, is_request_refused,
        is_kernel_refusal, is_transaction_buffer_failure, is_oom_report,
    };

    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if (forms[i](entry, failure)) {
            failure->forms = 1U << i;
            return true;
        }
    }
    return false;
}

void failure_join(struct failure *into, const struct failure *more)
{
    into->forms |= more->forms;
    if (more->limit_bytes && (!into->limit_bytes || more->shortage > into->shortage)) {
        into->limit_bytes = more->limit_bytes;
        into->used_bytes = more->used_bytes;
    }
    if (!into->requested_bytes)
        into->requested_bytes = more->requested_bytes;
    if (more->shortage > into->shortage)
        into->shortage = more->shortage;
}
