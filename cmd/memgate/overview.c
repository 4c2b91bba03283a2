#include "overview.h"

#include "analyzers/registry.h"

struct source *overview_create(const struct run *run)
{
    struct source *overview = source_create(S("All logs together"), NULL);

    for (size_t i = 0; i < registry_catalog.analyzer_count; i++) {
        const struct analyzer *analyzer = registry_analyzers[i];

        if (analyzer->printer && analyzer->printer->overview && run_saw(run, &analyzer->tool))
            analyzer->printer->overview(run, overview);
    }
    return overview;
}
