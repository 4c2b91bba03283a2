#include "analyzers/memscope/database.h"

#include <sqlite3.h>
#include <unistd.h>

#include "base/file.h"

void database_add_bytes(struct database *database, str bytes)
{
    if (!database->is_started) {
        database->is_started = true;
        database->fd = file_open_temporary(&database->path, &database->error);
        database->has_failed = database->fd < 0;
    }
    if (!database->has_failed)
        database->has_failed = !file_write_all(database->fd, bytes, &database->error);
}

/* As immutable, it gets no lock, journal or other file beside it. */
static int open_copy(const char *path, sqlite3 **db)
{
    struct buf uri = {0};

    buf_add(&uri, S("file:"));
    for (; *path; path++)
        buf_printf(&uri, "%%%02X", (unsigned char)*path);
    buf_add(&uri, S("?immutable=1"));

    int status = sqlite3_open_v2(
        buf_cstr(&uri), db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    buf_release(&uri);
    return status;
}

static int count_tables(sqlite3 *db, int *all, int *dumps)
{
    sqlite3_stmt *query = NULL;
    int status = sqlite3_prepare_v2(db,
                                    "SELECT count(*), sum(name = 'memscope_dump' AND rootpage > 0) "
                                    "FROM sqlite_master WHERE type = 'table'",
                                    -1, &query, NULL);

    if (status == SQLITE_OK && sqlite3_step(query) == SQLITE_ROW) {
        *all = sqlite3_column_int(query, 0);
        *dumps = sqlite3_column_int(query, 1);
    }
    return status == SQLITE_OK ? sqlite3_finalize(query) : status;
}

static void read_rows(sqlite3_stmt *query, struct events *events, struct source *out)
{
    int columns[FIELD_COUNT] = {0};
    unsigned present = 0;

    for (int i = 0; i < sqlite3_column_count(query); i++) {
        enum field field = field_titled(str_of(sqlite3_column_name(query, i)));

        columns[field] = i;
        present |= (unsigned)(field != FIELD_OTHER && field != FIELD_TIME) << field;
    }
    if (field_lacking(present)) {
        source_problem(out, PROBLEM_UNREADABLE, 0,
                       "the msMemScope dump has no column '%s'; give the file as the collector "
                       "wrote it",
                       field_lacking(present));
        return;
    }
    for (struct row row = {.line = 1}; sqlite3_step(query) == SQLITE_ROW; row.line++) {
        for (unsigned bits = present; bits; bits &= bits - 1) {
            int field = __builtin_ctz(bits);
            const char *text = (const char *)sqlite3_column_text(query, columns[field]);

            row.fields[field] = field_unquoted(str_of(text));
        }

        const char *fault = events_add(events, &row, out);
        if (fault)
            source_problem(
                out, PROBLEM_UNREADABLE, row.line,
                "a row of the msMemScope dump %s; give the file as the collector wrote it", fault);
    }
}

static bool read_copy(const char *path, struct events *events, struct source *out)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *query = NULL;
    int tables = 0, dumps = 0, status = open_copy(path, &db);

    unlink(path);
    if (status == SQLITE_OK)
        status = count_tables(db, &tables, &dumps);
    if (status == SQLITE_OK && dumps)
        status = sqlite3_prepare_v2(db, "SELECT * FROM memscope_dump", -1, &query, NULL);
    if (query) {
        read_rows(query, events, out);
        status = sqlite3_finalize(query);
    }
    if (status != SQLITE_OK)
        source_problem(
            out, PROBLEM_UNREADABLE, 0,
            "the database is cut or damaged (%s); let its writer finish, or copy it again",
            sqlite3_errstr(status));
    else if (!tables)
        source_problem(out, PROBLEM_TRUNCATED, 0,
                       "the database has no tables, as when its writer was killed; run "
                       "'PRAGMA wal_checkpoint' on it, or leave it out with --exclude");
    else if (!dumps)
        out->skipped = "database";
    sqlite3_close(db);
    return dumps;
}

bool database_finish(struct database *database, struct events *events, struct source *out)
{
    bool is_dump = false;

    if (!database->is_started)
        return false;
    if (database->has_failed)
        source_problem(out, PROBLEM_UNREADABLE, 0,
                       "the database could not be copied (%s); make room in %s, or set TMPDIR",
                       database->error.message, file_temporary_folder());
    else
        is_dump = read_copy(database->path, events, out);
    if (database->fd >= 0) {
        if (database->has_failed)
            unlink(database->path);
        close(database->fd);
        free(database->path);
    }
    return is_dump;
}
