#include "analyzers/common/symbols.h"

struct symbols *symbols_open(const char *const *arguments, size_t count, struct error *err)
{
    (void)arguments, (void)count;
    error_set(err, "this build reads no symbols");
    return NULL;
}

void symbols_close(struct symbols *symbols)
{
    free(symbols);
}
