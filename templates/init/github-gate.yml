# Blocks a pull request that leaks more, or needs more memory, than its base branch. Pushes keep that baseline fresh.
# To make the first one, run this workflow by hand, with `accept` ticked.
name: memgate
on:
  pull_request:
  merge_group:
  push:
    branches: [main, master] # EDIT: the branches that pull requests go into
  @DISPATCH@
permissions:
  contents: read
  actions: read # To get the baseline back when the cache has dropped it.
# One run of a branch at a time, so that each is judged by the one before it.
concurrency: ${{ github.workflow }} ${{ github.ref }}
jobs:
  gate:
    @JOB@
