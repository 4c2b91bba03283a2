/* What a stream is, by its first bytes. */
#ifndef MEMGATE_INPUT_FORMAT_H
#define MEMGATE_INPUT_FORMAT_H

#include "input/codec.h"

enum format_kind {
    FORMAT_LOG,
    FORMAT_CODEC,
    FORMAT_TAR,
    FORMAT_ZIP,
    FORMAT_7Z,
    FORMAT_NO_LOG,      /* Cannot hold logs: an executable, an image. */
    FORMAT_OWN_REPORT,  /* Written by memgate. */
    FORMAT_UNSUPPORTED, /* May hold logs, but we cannot open it. */
};

struct format {
    enum format_kind kind;
    const char *name;
    const struct codec *codec;
};

struct format format_of(str head);
/* The name without the ending that compression gave it. */
str format_name_unpacked(str name);
/* Whether a file of this name is meant to be compressed, or an archive. */
bool format_name_is_packed(str name);
/*
 * For a stream that format_of takes for a log: sets `fault` if it is rather what is left of an
 * archive whose first bytes were cut or damaged, or whose download failed. Other text is a log
 * under any name.
 */
void format_check_remnant(str name, str head, struct fault *fault);

#endif
