/* results.json. The model writes it, since the model also reads it. */
#include "model/results.h"
#include "report/reporter.h"

static bool write_json(const struct summary *summary, const char *path, struct error *err)
{
    return results_write(summary->run, path, err);
}

/* A written baseline starts the same way. */
const struct reporter json_reporter = {"json",
                                       {{"results.json", "{\"format\": \"memgate-", write_json}}};
