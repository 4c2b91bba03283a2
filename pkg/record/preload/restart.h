/*
 * A program that is to be checked executes itself once more, with a checker. Its environment is
 * then
 *
 *   RESTART_MARK=WATCH:REPORTS, the sanitizers' options, all that it had, LD_PRELOAD
 *
 * A sanitizer takes the first variable of a name, from /proc, and the loader takes the last. The
 * checker removes what was added before the program sees it.
 */
#ifndef MEMGATE_RECORD_PRELOAD_RESTART_H
#define MEMGATE_RECORD_PRELOAD_RESTART_H

#define RESTART_MARK "MEMGATE_RUN_CHECKED"

enum { RESTART_OPTION_VARIABLES = 5, RESTART_LEADING_VARIABLES = 1 + RESTART_OPTION_VARIABLES };

#endif
