# Gates the tests every night, and archives the reports with their trends. Add the long tests here.
# To make its first baseline, run this workflow by hand, with `accept` ticked.
name: memgate nightly
on:
  schedule:
    - cron: "17 2 * * *"
  @DISPATCH@
permissions:
  contents: read
  actions: read # To get the baseline back when the cache has dropped it.
# One run of a branch at a time, so that each is judged by the one before it.
concurrency: ${{ github.workflow }} ${{ github.ref }}
jobs:
  nightly:
    @JOB@
          name: nightly
          retention-days: 90
