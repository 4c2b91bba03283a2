#include "support.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "gate/gate.h"
#include "input/input.h"

static void require(bool ok, const struct error *err)
{
    if (!ok) {
        fprintf(stderr, "%s\n", err->message);
        abort();
    }
}

struct memory_file memory_file_create(str content)
{
    struct memory_file file = {memfd_create("memgate", MFD_CLOEXEC)};
    struct error err;

    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd);
    require(file_write_all(file.fd, content, &err), &err);
    return file;
}

void memory_file_close(struct memory_file *file, struct buf *out)
{
    struct error err;

    require(!out || input_read_file(out, file->path, &err), &err);
    close(file->fd);
}

struct scan_setup support_scan_setup(const char *only)
{
    static const struct settings defaults;
    struct scan_setup shared = {registry_analyzers, registry_analyzer_count,
                                .analyzer_setup = {&defaults}};

    for (size_t i = 0; only && i < registry_catalog.analyzer_count; i++) {
        if (!strcmp(registry_catalog.tools[i]->name, only))
            shared = (struct scan_setup){&registry_analyzers[i], 1,
                                         .analyzer_setup = shared.analyzer_setup};
    }
    require(!only || shared.count == 1, &(struct error){"no analyzer has that name"});
    shared.filter = filter_create(shared.analyzers, shared.count, &defaults);
    return shared;
}

void support_scan_setup_release(struct scan_setup *shared)
{
    filter_destroy((struct filter *)shared->filter);
}

void support_scan(struct run *run, const struct scan_setup *shared, str log, size_t piece_bytes)
{
    struct source *source = source_create(S("test.log"), &run->causes);
    struct scanner scanner;

    source->bytes = (int64_t)log.len;
    source->order = run->sources.count;
    scanner_start(&scanner, shared, source, str_head(log, READER_HEAD_BYTES));
    for (; log.len; log = str_skip(log, piece_bytes)) {
        str piece = str_head(log, piece_bytes);
        struct preview *preview = piece_bytes % 2 ? scanner_preview(shared, piece) : NULL;

        scanner_feed(&scanner, piece, preview);
        free(preview);
    }
    scanner_finish(&scanner);
    source_seal(source);
    vec_push(&run->sources, source);
}

void support_judge(struct run *run, const struct baseline *baseline)
{
    static const struct policy no_rules;

    run_sort(run);
    gate_judge(run, &(struct gate_terms){&no_rules, baseline});
}

void support_results(struct buf *out, const struct run *run)
{
    struct memory_file file = memory_file_create(S(""));
    struct error err;

    require(results_write(run, file.path, &err), &err);
    memory_file_close(&file, out);
}

uint64_t support_random(uint64_t *seed, uint64_t limit)
{
    *seed = hash_int(*seed, 1);
    return *seed % limit;
}
