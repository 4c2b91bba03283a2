# memgate's policy. Every leak, memory error and out-of-memory failure fails the gate; with a
# baseline, only those that are new or have grown. `memgate metrics` lists the metrics.

@RULES@

# Findings to let through. Reports print these lines for each failing finding.
# suppress:
#   - match: "*libGL*"
#     reason: driver leak, reported upstream
#     until: 2030-06-30

# A test that did not run leaves no finding, so say what must be there.
# require:
#   - {subjects: "*", at_least: 40}

# Damage that is expected, and so does not leave the verdict incomplete.
# allow:
#   - {problem: inconclusive, subjects: server}

analyzers:
  sanitizer:
    fail_on: [undefined, race]  # UBSan's and TSan's other reports fail too, not only their memory errors
  # valgrind: {leak_kinds: [definite, indirect], wrappers: ["pool_alloc*"]}
