/* What single lines of pytest and its plug-ins say. Progress dots or a case's output may lead. */
#ifndef MEMGATE_RUNNERS_PYTEST_MARKS_H
#define MEMGATE_RUNNERS_PYTEST_MARKS_H

#include "model/test_try.h"

/* Of "PASSED" and its like; END_UNSEEN for any other word. */
enum end pytest_end_of(str word);
/* The same for such a word that touches other text, as with -s. */
enum end pytest_end_within(str text);
/* "tests/test_cart.py::TestCart::test_adds[a b]"; only the parameters may hold spaces. */
bool pytest_take_name(str *text, str *name);
/* Takes the title from between two runs of `rule`: "==== FAILURES ====". */
bool pytest_take_title(str *text, char rule);

/* "[gw1] node down: Not properly terminated". Gives the worker, "gw1". */
bool pytest_is_node_down(str text, str *worker);
/* How this line says that the whole session stopped early, or END_UNSEEN. */
enum end pytest_interruption(str text);
/* How this line of a report says that a case died or hung, or END_UNSEEN. The name may be empty.
 */
enum end pytest_reported_end(str text, str *name);

#endif
