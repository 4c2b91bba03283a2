/* The lines that begin or end a part of a sanitizer's report, each read by itself. */
#ifndef MEMGATE_ANALYZERS_SANITIZER_HEADLINE_H
#define MEMGATE_ANALYZERS_SANITIZER_HEADLINE_H

#include "analyzers/analyzer.h"
#include "model/accepted.h"

enum headline_type {
    HEADLINE_CHECK,         /* "==8==Processing thread 7." */
    HEADLINE_LEAKS,         /* "==7==ERROR: LeakSanitizer: detected memory leaks" */
    HEADLINE_LEAK,          /* "Direct leak of 7 byte(s) in 1 object(s) allocated from:" */
    HEADLINE_LEAK_SUMMARY,  /* "SUMMARY: AddressSanitizer: 7 byte(s) leaked in 1 allocation(s)." */
    HEADLINE_FAULT,         /* "==7==ERROR: AddressSanitizer: heap-use-after-free on address" */
    HEADLINE_FAULT_SUMMARY, /* "SUMMARY: AddressSanitizer: heap-use-after-free a.c:4 in main" */
    HEADLINE_UNDEFINED,     /* "a.c:4:7: runtime error: load of null pointer of type 'int'" */
    HEADLINE_SIGNAL,        /* "AddressSanitizer:DEADLYSIGNAL" */
    HEADLINE_ABORTING,      /* "==7==ABORTING" */
    HEADLINE_EXIT,          /* "ThreadSanitizer: reported 2 warnings" */
    HEADLINE_REFUSAL,       /* "==7==LeakSanitizer has encountered a fatal error." */
};

enum fault_class {
    FAULT_UNDEFINED, /* These two are notes, unless `fail_on` has them. */
    FAULT_RACE,
    FAULT_ERROR,
    FAULT_OOM,
    FAULT_CRASH, /* An abort or a time-out, which shows no fault of memory. */
};

enum fault_form {
    FORM_REPORT, /* Stacks, and then a SUMMARY line. */
    FORM_PAIR,   /* The same, with the first two stacks in an order that timing decides. */
    FORM_GO,     /* Such a pair with Go's frames, and a rule in place of the summary. */
    FORM_NO_STACK,
    FORM_LINE, /* Nothing more is certain to follow. */
};

/* Texts borrow from the line. */
struct headline {
    enum headline_type type;
    int64_t pid;          /* Or 0. */
    int64_t thread;       /* That a leak check looks at. */
    struct amount amount; /* What leaked, or the bytes that were asked for. */
    bool is_direct;

    enum fault_class fault;
    enum fault_form form;
    bool is_fatal; /* Whatever the options. Other faults are fatal if ABORTING follows. */
    str what;      /* "heap-use-after-free": the same in every run. */
    str words;     /* With this run's figures. */
    str file;      /* UBSan's site. */
    int64_t line, column;
    const char *remedy; /* Of a refusal. */
};

#endif
