/* Any bytes as a file: formats, decoders, archives and their trailers. */
#include "fuzz.h"

#include "input/input.h"

enum { ENOUGH_BYTES = 1 << 20 };

static void on_log(void *context, struct input_name name, struct reader *reader)
{
    size_t total = 0;

    (void)context, (void)name;
    for (str block; total < ENOUGH_BYTES && (block = reader_next(reader)).len;) {
        (void)scrub_survey(block);
        total += block.len;
    }
}

static void on_other(void *context, struct input_name name, const char *what,
                     const struct fault *fault)
{
    (void)context;
    fuzz_require(name.text && what && (!fault || *fault->message), "a fault is explained");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct memory_file file = memory_file_create((str){(const char *)data, size});
    struct input_options options = {.jobs = 1, .block_bytes = READER_HEAD_BYTES + size % 3};
    struct listing listing = {0};

    vec_push(&listing.files, (struct listed_file){file.path, "input", .is_stream = size % 2});
    input_read(&listing, &options, &(struct input_visitor){on_log, on_other});
    listing_release(&listing);
    memory_file_close(&file, NULL);
    return 0;
}
