/* The files of templates/, which the build embeds. */
#ifndef MEMGATE_BASE_TEMPLATE_H
#define MEMGATE_BASE_TEMPLATE_H

#include "base/str.h"

/* `name` is the path below templates/, and must exist. The text is also terminated. */
str template_text(const char *name);

#endif
