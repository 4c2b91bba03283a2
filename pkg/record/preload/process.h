/* The process that the library is loaded into: its settings, and the events that it sends. */
#ifndef MEMGATE_RECORD_PRELOAD_PROCESS_H
#define MEMGATE_RECORD_PRELOAD_PROCESS_H

#include "record/preload/system.h"

/* Set before the program's code runs. Texts are copies, since a program may overwrite its own. */
extern struct process {
    const char *folder; /* NULL outside `memgate run`; nothing is sent then. */
    const char *root, *build, *programs, *pipes;
    const char *path; /* Of the program. */
    enum runner runner;
    bool is_fork; /* It has executed nothing since. */
    bool has_sent_exit;
} process;

/* Call this first. Returns false outside `memgate run`. */
bool process_prepare(char **environment);
/* Sends the start, and sees to it that forks and the end are sent. */
void process_start(char **arguments, char **environment, enum watch watch, const char *reports);
/* Sends the end, once. */
void process_exit(bool is_abrupt);
uint64_t process_resident_peak(void);
/* Finds the functions that children.c stands in front of. */
void children_prepare(void);

/* Whether the program is to be checked. `path` is real, and `name` is what it was started as. */
bool choice_has(const char *path, const char *name);
/* Sends what a test runner was told, and lets its tests know the build folder. */
enum runner runner_announce(char **arguments, char **environment);

uint64_t arguments_key(char *const *arguments);
void event_begin(struct bytes *event, enum event_kind kind, long pid);
void event_add_number(struct bytes *event, uint64_t number);
void event_add_text(struct bytes *event, const char *text);
/* Also releases the event. */
void event_send(struct bytes *event);

#endif
