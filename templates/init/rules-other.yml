# rules:
#   # Each test's peak heap, from `memgate run` or a profiler, against the baseline's.
#   - {metric: profile.peak_heap_bytes, max_increase: 25%, ignore_below: 1 MiB}
#   # A limit on a total is a budget, and judges its findings in place of the default.
#   - {metric: leaks.bytes, max: 1 MiB, warn: 256 KiB}
