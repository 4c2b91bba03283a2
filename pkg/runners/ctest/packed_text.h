/* Text that was compressed with zlib and then spelled in base64, as CTest stores output. */
#ifndef MEMGATE_RUNNERS_PACKED_TEXT_H
#define MEMGATE_RUNNERS_PACKED_TEXT_H

#include "base/buf.h"

enum { PACKED_TEXT_LONGEST_BYTES = 256 << 20 };

/* Replaces `text`. Fails if it is damaged, or has reached PACKED_TEXT_LONGEST_BYTES. */
bool packed_text_open(struct buf *text, str base64);

#endif
