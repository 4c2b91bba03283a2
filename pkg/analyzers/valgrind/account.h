/* One process under memcheck. The XML and the text both end up here, and so give the same totals.
 */
#ifndef MEMGATE_ANALYZERS_VALGRIND_ACCOUNT_H
#define MEMGATE_ANALYZERS_VALGRIND_ACCOUNT_H

#include "analyzers/analyzer.h"
#include "analyzers/common/rechecks.h"
#include "analyzers/common/record.h"

extern const struct analyzer valgrind_analyzer;

/* The first three are also the indexes of their metrics. */
enum loss { LOSS_DEFINITE, LOSS_INDIRECT, LOSS_POSSIBLE, LOSS_REACHABLE, LOSS_COUNT };
enum { VALGRIND_ERRORS = LOSS_REACHABLE };
/* "definitely lost" and so on. */
extern const char *const loss_words[LOSS_COUNT];

/* What the accounts of one log share. */
struct books {
    const char *const *wrappers;
    bool is_leak[LOSS_COUNT]; /* The policy can turn a kind of loss into notes. */
    int64_t last_id, errors;
    struct table *table;
};

struct leak_check {
    int64_t id; /* 0 while none is open. */
    int64_t line, last_record, record_count;
    bool is_ending, has_summary;
    struct amount listed[LOSS_COUNT], summary[LOSS_COUNT];
    int64_t indirect_record_bytes;
};

/* Zero is empty. */
struct account {
    int64_t id, pid, errors;
    uint64_t last_error_address;
    const char *program;
    /* All its lines are known to be of one process, since its start was seen. */
    bool is_whole;
    bool was_checked, had_losses;
    int64_t lost_bytes[LOSS_COUNT];
    struct leak_check check;
    struct rechecks rechecks;
};

/* A line such as "48 bytes in 1 blocks are definitely lost in loss record 2 of 3". */
struct loss_record {
    enum loss loss;
    struct amount direct;
    int64_t indirect_bytes, number, count;
};

bool loss_record_read(struct loss_record *loss, str text);
/* Takes a number, and the "(+100)" that follows it in a check of changes. */
bool take_figure(str *text, int64_t *value);
/* Of a stack after the first, from the words before it. */
const char *stack_title_for(str words);

void account_add_leak(struct account *account, struct books *books, struct record *record,
                      const struct loss_record *loss, struct source *out);
void account_add_error(struct account *account, struct books *books, struct record *record,
                       str what, struct source *out);
void account_add_signal(struct account *account, struct books *books, struct record *record,
                        struct source *out);
/* For XML, which has no trace of a loss that the options hide. */
void account_hide(struct account *account, struct books *books, enum loss loss, int64_t line,
                  struct source *out);
/* Starts a summary, which says that nothing was lost until `check.summary` is set. */
void account_open_summary(struct account *account, struct books *books, int64_t line,
                          struct source *out);
/* What comes next is another check. */
void account_end_check(struct account *account, struct books *books, struct source *out);
/* Leaves the account empty. */
void account_close(struct account *account, struct books *books, struct source *out);

#endif
