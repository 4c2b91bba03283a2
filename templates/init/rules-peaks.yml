# Each test's peak heap may grow by a quarter, or by 1 MiB if that is more.
rules:
  - {metric: profile.peak_heap_bytes, max_increase: 25%, ignore_below: 1 MiB}

# A pull request that needs more says so here. The failure prints the line to paste.
# accept:
#   - {metric: profile.peak_heap_bytes, subjects: csv_import, up_to: 21 MiB, reason: a second index}
