/* What a test's command line says: its program, and the checker that it ran under. */
#ifndef MEMGATE_RUNNERS_COMMAND_H
#define MEMGATE_RUNNERS_COMMAND_H

#include "model/source.h"

/* The variables that change what a checker shows. Ends with NULL. */
extern const char *const command_variables[];

/* Adds "NAME=any text" to `inherited`, and returns true, if it is one of those. */
bool command_keep_variable(struct buf *inherited, str assignment);
/* The same for all that "A=1 B='2 3'" sets. */
void command_keep_variables(struct buf *inherited, str assignments);
/*
 * Sets the test's `command`, `checker`, `leak_check` and `report_file` afresh. Words are quoted as
 * in a shell, and variables may be set before the program.
 */
void command_read(struct source *out, struct test_try *test, str inherited, str command_line);
/* The same, for words that each end in a NUL byte. */
void command_read_words(struct source *out, struct test_try *test, str words);
/* Whether the report went to the file that `ctest -T memcheck` chose. */
bool command_is_memcheck(const struct test_try *test);

#endif
