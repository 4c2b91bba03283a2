#include "analyzers/memscope/read/plain_rows.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Rows are read in pieces of this size, so none is taken this close to the end of the text. */
enum { PIECE_BYTES = 16, SLACK_BYTES = 4 * PIECE_BYTES };

struct row_reader {
    const char *at;
    const char *limit; /* SLACK_BYTES before the end. */
    int64_t line_feeds;
    /* "PID,THREAD,DEVICE," of the row before, which the next row nearly always repeats. */
    str writer;
};

/* Bit i is set if at[i] is `wanted`, a quote or a control character. */
static ALWAYS_INLINE unsigned stops_in_piece(const char *at, char wanted)
{
#ifdef __SSE2__
    __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
    __m128i controls = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8('\r')), bytes);
    __m128i others = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)),
                                  _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')));

    return (unsigned)_mm_movemask_epi8(_mm_or_si128(controls, others));
#else
    unsigned stops = 0;

    for (int i = 0; i < PIECE_BYTES; i++)
        stops |= (unsigned)(at[i] == wanted || at[i] == '"' || (unsigned char)at[i] <= '\r') << i;
    return stops;
#endif
}

static ALWAYS_INLINE unsigned stops_in_two_pieces(const char *at, char wanted)
{
    return stops_in_piece(at, wanted) | stops_in_piece(at + PIECE_BYTES, wanted) << PIECE_BYTES;
}

/* The first stop; or a place past the limit. */
static ALWAYS_INLINE const char *next_stop(const char *at, const char *limit, char wanted)
{
    for (; at < limit; at += 2 * PIECE_BYTES) {
        unsigned stops = stops_in_two_pieces(at, wanted);

        if (stops)
            return at + __builtin_ctz(stops);
    }
    return at;
}

/* `literal` is shorter than the slack. */
static ALWAYS_INLINE bool take(struct row_reader *reader, str literal)
{
    if (memcmp(reader->at, literal.ptr, literal.len) != 0)
        return false;
    reader->at += literal.len;
    return true;
}

/* A field without quotes, and its comma. */
static ALWAYS_INLINE bool take_field(struct row_reader *reader, str *field)
{
    const char *end = next_stop(reader->at, reader->limit, ',');

    if (end >= reader->limit || *end != ',')
        return false;
    *field = (str){reader->at, (size_t)(end - reader->at)};
    reader->at = end + 1;
    return true;
}

/* Where the length is foreseen, the processor can go on to the next field without waiting. */
static ALWAYS_INLINE bool skip_field(struct row_reader *reader, size_t usual_length)
{
    str field;

    if (reader->at + usual_length >= reader->limit || reader->at[usual_length] != ',' ||
        stops_in_two_pieces(reader->at, ',') & ((1U << usual_length) - 1))
        return take_field(reader, &field);
    reader->at += usual_length + 1;
    return true;
}

static ALWAYS_INLINE bool take_number(struct row_reader *reader, int64_t *value, int64_t most)
{
    str digits = {reader->at, PIECE_BYTES - 1};

    if (!number_take(&digits, value) || *digits.ptr != ',' || *value > most)
        return false;
    reader->at = digits.ptr + 1;
    return true;
}

static ALWAYS_INLINE bool take_pool(struct row_reader *reader, struct event_row *row,
                                    enum row_kind kind)
{
    row->kind = kind;
    row->pool = take(reader, S("PTA,"))         ? POOL_PTA
                : take(reader, S("ATB,"))       ? POOL_ATB
                : take(reader, S("MINDSPORE,")) ? POOL_MINDSPORE
                : take(reader, S("HAL,"))       ? POOL_HAL
                                                : POOL_COUNT;
    return row->pool != POOL_COUNT;
}

static ALWAYS_INLINE bool take_event(struct row_reader *reader, struct event_row *row)
{
    str type;

    if (take(reader, S("MALLOC,")))
        return take_pool(reader, row, ROW_MALLOC);
    if (take(reader, S("FREE,")))
        return take_pool(reader, row, ROW_FREE);
    if (take(reader, S("OP_LAUNCH,"))) {
        row->kind = take(reader, S("ATEN_START,")) || take(reader, S("ATB_START,")) ? ROW_OPERATOR
                    : take(reader, S("ATEN_END,")) || take(reader, S("ATB_END,")) ? ROW_OPERATOR_END
                                                                                  : ROW_UNUSED;
        return row->kind != ROW_UNUSED;
    }
    row->kind = ROW_KERNEL;
    if (take(reader, S("KERNEL_LAUNCH,KERNEL_LAUNCH,")))
        return true;
    row->kind = ROW_UNUSED;
    return (take(reader, S("ACCESS,")) || take(reader, S("KERNEL_LAUNCH,"))) &&
           take_field(reader, &type) && type.len != S("KERNEL_LAUNCH").len;
}

/* Compares its first and last piece, which spares a call of memcmp. */
static ALWAYS_INLINE bool take_same_writer(struct row_reader *reader)
{
    str writer = reader->writer;
    size_t last = writer.len - PIECE_BYTES;

    if (last > PIECE_BYTES)
        return writer.len && take(reader, writer);
    if (memcmp(reader->at, writer.ptr, PIECE_BYTES) != 0 ||
        memcmp(reader->at + last, writer.ptr + last, PIECE_BYTES) != 0)
        return false;
    reader->at += writer.len;
    return true;
}

static ALWAYS_INLINE bool take_writer(struct row_reader *reader, struct event_row *row)
{
    const char *start = reader->at;
    int64_t thread, device;

    if (take_same_writer(reader))
        return true;
    if (!take_number(reader, &row->pid, INT64_MAX) || !take_number(reader, &thread, INT64_MAX) ||
        !take_number(reader, &device, INT32_MAX))
        return false;
    row->device = (int32_t)device;
    reader->writer = (str){start, (size_t)(reader->at - start)};
    return true;
}

/* Empty, or in quotes. Only a stack has line feeds, and then no line that could be another row. */
static ALWAYS_INLINE bool take_quoted(struct row_reader *reader, str *field, bool is_stack)
{
    const char *start = reader->at + 1, *end = start;

    field->len = 0;
    if (*reader->at != '"')
        return true;
    while ((end = next_stop(end, reader->limit, '"')) < reader->limit && *end != '"') {
        if (!is_stack || *end != '\n' || end[1] == '\n' || char_is_digit(end[1]))
            return false;
        reader->line_feeds++;
        end++;
    }
    *field = (str){start, (size_t)(end - start)};
    reader->at = end + 1;
    return end < reader->limit;
}

static ALWAYS_INLINE bool take_row(struct row_reader *reader, struct event_row *row)
{
    enum { TIME_DIGITS = 19, POINTER_LENGTH = 18 };
    str attributes = {0};

    if (reader->at >= reader->limit || !take_number(reader, &row->id, UINT32_MAX) ||
        !take_event(reader, row))
        return false;

    bool is_change = row->kind == ROW_MALLOC || row->kind == ROW_FREE;
    if (!(is_change ? skip_field(reader, S("N/A").len) : take_field(reader, &row->name)) ||
        !skip_field(reader, TIME_DIGITS) || !take_writer(reader, row) ||
        !(is_change ? skip_field(reader, POINTER_LENGTH) : skip_field(reader, S("N/A").len)) ||
        !take_quoted(reader, &attributes, false) || !take(reader, S(",")) ||
        !take_quoted(reader, &row->python_stack, true) || !take(reader, S(",")) ||
        !take_quoted(reader, &row->c_stack, true) ||
        !(take(reader, S("\n")) || take(reader, S("\r\n"))))
        return false;
    reader->line_feeds++;
    return !is_change || (!attributes_read(&row->attributes, attributes) &&
                          row->attributes.has_address && row->attributes.bytes != NUMBER_NONE);
}

__attribute__((flatten)) void plain_rows_take(struct dense_text *dense, struct events *events)
{
    if (dense->text.len <= SLACK_BYTES)
        return;

    const char *taken = dense->text.ptr;
    struct row_reader reader = {taken, taken + dense->text.len - SLACK_BYTES};
    struct event_row row = {.line = dense->number};

    while (take_row(&reader, &row)) {
        events_add(events, &row);
        row.line = dense->number + reader.line_feeds;
        taken = reader.at;
    }
    dense->number = row.line;
    dense->text = str_skip(dense->text, (size_t)(taken - dense->text.ptr));
}
