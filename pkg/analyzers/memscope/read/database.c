#include "analyzers/memscope/read/database.h"

#include <pthread.h>
#include <sqlite3.h>
#include <unistd.h>

#include "analyzers/memscope/read/file_name.h"
#include "base/file.h"

enum {
    /* The rows of a range stay in the cache of the core that read them. */
    RANGE_BYTES = 256 << 10,
    /* Adding the rows is one thread's work, and more readers would only wait for it. */
    MOST_HELPERS = 3,
};

struct dump_table {
    struct claimed_log log; /* With a path. Its pool may be NULL. */
    int64_t file_bytes;
    const char *name;
    const char *columns; /* SQL: a column or NULL for each field, in order. */
};

/* Several threads read ranges of rows, which are added in order. This is what they share. */
struct table_reading {
    const struct dump_table *table;
    int64_t first_row_id, last_row_id;
    uint64_t range_span, range_count;

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t changed;
    uint64_t ranges_taken, ranges_added, row_count;
    int helpers, status;
    /* These belong to the thread whose range is next. */
    struct events *events;
    struct source *out;
};

struct read_row {
    struct event_row row;
    const char *fault;
};

struct row_range {
    VEC(struct read_row) rows;
    struct arena texts;
    int64_t least_next_id;
    bool is_out_of_order;
};

/* As immutable, it gets no lock, journal or other file beside it. */
static int open_file(const char *path, sqlite3 **db)
{
    struct buf uri = {0};

    buf_add(&uri, *path == '/' ? S("file:") : S("file:./"));
    for (; *path; path++)
        buf_printf(&uri, "%%%02X", (unsigned char)*path);
    buf_add(&uri, S("?immutable=1"));

    int status = sqlite3_open_v2(
        buf_cstr(&uri), db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    buf_release(&uri);
    /* Each page is read once, so a larger cache only pushes the rows out of the processor's. */
    return status == SQLITE_OK ? sqlite3_exec(*db, "PRAGMA cache_size = 16", NULL, NULL, NULL)
                               : status;
}

static ALWAYS_INLINE str text_of(sqlite3_value *value)
{
    const char *text = (const char *)sqlite3_value_text(value);

    return text && *text ? field_unquoted((str){text, (size_t)sqlite3_value_bytes(value)}) : S("");
}

static const char *read_identity(struct event_row *row, sqlite3_value **values, str *fields)
{
    if (sqlite3_value_type(values[FIELD_ID]) == SQLITE_INTEGER &&
        sqlite3_value_type(values[FIELD_PROCESS]) == SQLITE_INTEGER) {
        row->id = sqlite3_value_int64(values[FIELD_ID]);
        row->pid = sqlite3_value_int64(values[FIELD_PROCESS]);
        if ((uint64_t)row->id <= UINT32_MAX && row->pid >= 0)
            return NULL;
    }
    fields[FIELD_ID] = text_of(values[FIELD_ID]);
    fields[FIELD_PROCESS] = text_of(values[FIELD_PROCESS]);
    return row_read_identity(row, fields);
}

/* Gets a row's fields and then its rowid. That is quicker than asking for each column. */
static void on_row(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct row_range *range = sqlite3_user_data(context);
    int64_t row_id = sqlite3_value_int64(values[count - 1]);
    str fields[FIELD_OTHER];

    vec_reserve(&range->rows, 1);

    struct read_row *read = &range->rows.items[range->rows.count++];
    range->is_out_of_order |= row_id < range->least_next_id;
    range->least_next_id = row_id + (row_id < INT64_MAX);
#pragma GCC unroll 16
    for (enum field field = 0; field < FIELD_OTHER; field++) {
        if (field != FIELD_ID && field != FIELD_PROCESS)
            fields[field] = field == FIELD_TIME ? S("") : text_of(values[field]);
    }
    read->row.line = MAX(row_id, 0);
    if (!(read->fault = read_identity(&read->row, values, fields)) &&
        !(read->fault = row_read_event(&read->row, fields)))
        row_keep_texts(&read->row, &range->texts);
    read->row.time_ns = sqlite3_value_int64(values[FIELD_TIME]);
}

static void on_last_row(sqlite3_context *context)
{
    (void)context;
}

static int read_range(const struct table_reading *reading, uint64_t number, sqlite3_stmt *query,
                      struct row_range *range)
{
    uint64_t first = (uint64_t)reading->first_row_id + number * reading->range_span;
    bool is_last = number + 1 == reading->range_count;

    range->rows.count = 0;
    range->least_next_id = (int64_t)first;
    arena_clear(&range->texts);
    sqlite3_bind_int64(query, 1, (int64_t)first);
    sqlite3_bind_int64(query, 2,
                       is_last ? reading->last_row_id : (int64_t)(first + reading->range_span - 1));
    sqlite3_step(query);

    int status = sqlite3_reset(query);
    return status == SQLITE_OK && range->is_out_of_order ? SQLITE_CORRUPT : status;
}

static void add_range(const struct table_reading *reading, const struct row_range *range)
{
    VEC_EACH (const struct read_row, read, &range->rows) {
        if (read->fault)
            row_report(read->fault, read->row.line, reading->out);
        else
            events_add(reading->events, &read->row);
    }
}

/* Nothing after the first damaged range is added, so the result is the same on any threads. */
static void take_ranges(struct table_reading *reading, sqlite3_stmt *query, struct row_range *range)
{
    pthread_mutex_lock(&reading->lock);
    while (reading->status == SQLITE_OK && reading->ranges_taken < reading->range_count) {
        uint64_t number = reading->ranges_taken++;

        pthread_mutex_unlock(&reading->lock);
        int status = read_range(reading, number, query, range);
        pthread_mutex_lock(&reading->lock);
        while (reading->status == SQLITE_OK && reading->ranges_added < number)
            pthread_cond_wait(&reading->changed, &reading->lock);
        if (reading->status != SQLITE_OK)
            break;
        pthread_mutex_unlock(&reading->lock);
        add_range(reading, range);
        pthread_mutex_lock(&reading->lock);
        reading->status = status;
        reading->row_count += range->rows.count;
        reading->ranges_added++;
        pthread_cond_broadcast(&reading->changed);
    }
    pthread_mutex_unlock(&reading->lock);
}

/* Returns whether it could begin, as a status. */
static int read_ranges(struct table_reading *reading, sqlite3 *db)
{
    char *sql = alloc_format("SELECT read_row(%s, _rowid_) FROM %s WHERE _rowid_ BETWEEN ? AND ?",
                             reading->table->columns, reading->table->name);
    struct row_range range = {0};
    sqlite3_stmt *query = NULL;
    int status =
        sqlite3_create_function(db, "read_row", FIELD_OTHER + 1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                &range, NULL, on_row, on_last_row);

    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(db, sql, -1, &query, NULL);
    if (status == SQLITE_OK)
        take_ranges(reading, query, &range);
    sqlite3_finalize(query);
    vec_release(&range.rows);
    arena_release(&range.texts);
    free(sql);
    return status;
}

/* A helper that cannot begin takes no range, and so loses nothing. */
static void help(void *argument)
{
    struct table_reading *reading = argument;
    sqlite3 *db = NULL;

    if (open_file(reading->table->log.path, &db) == SQLITE_OK)
        read_ranges(reading, db);
    sqlite3_close(db);
    pthread_mutex_lock(&reading->lock);
    reading->helpers--;
    pthread_cond_broadcast(&reading->changed);
    pthread_mutex_unlock(&reading->lock);
}

static int read_on_threads(struct table_reading *reading, sqlite3 *db)
{
    struct pool *pool = reading->table->log.pool;

    pthread_mutex_lock(&reading->lock);
    while (pool && (uint64_t)reading->helpers < MIN(reading->range_count - 1, MOST_HELPERS) &&
           pool_offer(pool, help, reading))
        reading->helpers++;
    pthread_mutex_unlock(&reading->lock);

    int status = read_ranges(reading, db);
    pthread_mutex_lock(&reading->lock);
    while (reading->helpers)
        pthread_cond_wait(&reading->changed, &reading->lock);
    pthread_mutex_unlock(&reading->lock);
    return status == SQLITE_OK ? reading->status : status;
}

/* Does nothing once `status` is an error. */
static int64_t select_number(sqlite3 *db, const char *what, const char *table, int *status)
{
    char *sql = alloc_format("SELECT %s FROM %s", what, table);
    sqlite3_stmt *query = NULL;
    int64_t number = 0;

    if (*status == SQLITE_OK)
        *status = sqlite3_prepare_v2(db, sql, -1, &query, NULL);
    if (query) {
        number = sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int64(query, 0) : 0;
        *status = sqlite3_finalize(query);
    }
    free(sql);
    return number;
}

static int read_rows(sqlite3 *db, const struct dump_table *table, struct events *events,
                     struct source *out)
{
    struct table_reading reading = {table, .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .changed = PTHREAD_COND_INITIALIZER, .events = events,
                                    .out = out};
    int status = SQLITE_OK;

    reading.first_row_id = select_number(db, "min(_rowid_)", table->name, &status);
    reading.last_row_id = select_number(db, "max(_rowid_)", table->name, &status);
    if (status != SQLITE_OK || reading.last_row_id < reading.first_row_id)
        return status == SQLITE_OK ? SQLITE_CORRUPT : status;

    uint64_t distance = (uint64_t)reading.last_row_id - (uint64_t)reading.first_row_id;
    reading.range_count = MIN((uint64_t)table->file_bytes / RANGE_BYTES, distance) + 1;
    reading.range_span = MAX(distance / reading.range_count, 1);
    status = read_on_threads(&reading, db);
    /* Damage can hide rows from a search by rowid. The collector's go from 1 without gaps. */
    if (status == SQLITE_OK && reading.row_count != (uint64_t)reading.last_row_id &&
        reading.row_count != (uint64_t)select_number(db, "count(*)", table->name, &status))
        return SQLITE_CORRUPT;
    return status;
}

void database_locate(struct database *database, struct claimed_log log)
{
    database->log = log;
}

void database_add_bytes(struct database *database, str bytes)
{
    if (!database->is_copied) {
        database->is_copied = true;
        database->copy_fd = file_open_temporary(&database->copy_path, &database->error);
        database->copy_failed = database->copy_fd < 0;
    }
    if (!database->copy_failed)
        database->copy_failed = !file_write_all(database->copy_fd, bytes, &database->error);
}

/* What a file holds, before its rows are read. */
struct database_contents {
    int64_t table_count, page_bytes;
    const char *dump_table; /* Or NULL. */
};

/* The table of a dump was once called leaks_dump. */
static int read_contents(sqlite3 *db, struct database_contents *contents)
{
    sqlite3_stmt *query = NULL;
    int status = sqlite3_prepare_v2(db,
                                    "SELECT count(*), (SELECT * FROM pragma_page_size),"
                                    " sum(name = 'memscope_dump' AND rootpage > 0),"
                                    " sum(name = 'leaks_dump' AND rootpage > 0) "
                                    "FROM sqlite_master WHERE type = 'table'",
                                    -1, &query, NULL);

    if (status == SQLITE_OK && sqlite3_step(query) == SQLITE_ROW)
        *contents =
            (struct database_contents){sqlite3_column_int(query, 0), sqlite3_column_int(query, 1),
                                       sqlite3_column_int(query, 2)   ? "memscope_dump"
                                       : sqlite3_column_int(query, 3) ? "leaks_dump"
                                                                      : NULL};
    return status == SQLITE_OK ? sqlite3_finalize(query) : status;
}

/* Writes the arguments that read_rows needs, and a bit for each field that is there. */
static int list_columns(sqlite3 *db, const char *table, struct buf *columns, unsigned *present)
{
    char *names[FIELD_OTHER] = {0};
    char *sql = alloc_format("SELECT * FROM %s", table);
    sqlite3_stmt *query = NULL;
    int status = sqlite3_prepare_v2(db, sql, -1, &query, NULL);

    for (int i = 0; i < sqlite3_column_count(query); i++) {
        const char *name = sqlite3_column_name(query, i);
        enum field field = field_titled(str_of(name));

        if (field != FIELD_OTHER && !names[field])
            names[field] = sqlite3_mprintf("\"%w\"", name);
        *present |= 1U << field;
    }
    for (enum field field = 0; field < FIELD_OTHER; field++) {
        buf_printf(columns, "%s%s", field ? ", " : "", names[field] ? names[field] : "NULL");
        sqlite3_free(names[field]);
    }
    sqlite3_finalize(query);
    free(sql);
    return status;
}

static int read_table(sqlite3 *db, struct dump_table table, struct events *events,
                      struct source *out)
{
    struct buf columns = {0};
    unsigned present = 0;
    int status = list_columns(db, table.name, &columns, &present);

    table.columns = buf_cstr(&columns);
    if (status == SQLITE_OK && field_lacking(present))
        field_report_lacking(field_lacking(present), 0, out);
    else if (status == SQLITE_OK)
        status = read_rows(db, &table, events, out);
    buf_release(&columns);
    return status;
}

static bool read_file(struct claimed_log log, struct events *events, struct source *out)
{
    struct database_contents contents = {0};
    sqlite3 *db = NULL;
    int status = open_file(log.path, &db);

    if (status == SQLITE_OK)
        status = read_contents(db, &contents);
    if (status == SQLITE_OK && contents.dump_table)
        status =
            read_table(db, (struct dump_table){log, out->bytes, contents.dump_table}, events, out);
    /* SQLite reads what a cut last page lacks as zeros. */
    if (status == SQLITE_OK && contents.dump_table && out->bytes % contents.page_bytes)
        status = SQLITE_CORRUPT;
    if (status == SQLITE_ERROR)
        source_problem(out, PROBLEM_UNREADABLE, 0,
                       "SQLite cannot read the database (%s); give the file as the collector wrote "
                       "it, or leave it out with --exclude",
                       sqlite3_errmsg(db));
    else if (status != SQLITE_OK)
        source_problem(
            out, PROBLEM_UNREADABLE, 0,
            "the database is cut or damaged (%s); let its writer finish, or copy it again",
            sqlite3_errstr(status));
    else if (!contents.table_count || (!contents.dump_table && file_name_is_of_dump(out->name)))
        source_problem(out, PROBLEM_TRUNCATED, 0,
                       "the database has no table%s, as when its writer was killed; run "
                       "'PRAGMA wal_checkpoint' on it, or leave it out with --exclude",
                       contents.table_count ? " memscope_dump" : "s");
    else if (!contents.dump_table)
        out->skipped = "database";
    sqlite3_close(db);
    return contents.dump_table;
}

bool database_finish(struct database *database, struct events *events, struct source *out)
{
    struct claimed_log log = database->log;
    bool is_dump = false;

    if (database->is_copied)
        log.path = database->copy_path;
    if (database->copy_failed)
        source_problem(out, PROBLEM_UNREADABLE, 0,
                       "the database could not be copied (%s); make room in %s, or set TMPDIR",
                       database->error.message, file_temporary_folder());
    else if (log.path)
        is_dump = read_file(log, events, out);
    if (database->copy_path) {
        unlink(database->copy_path);
        close(database->copy_fd);
        free(database->copy_path);
    }
    return is_dump;
}
