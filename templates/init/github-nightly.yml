# Gates the long tests every night, and archives the reports with their trends.
name: memgate nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Accept today's findings as the baseline
        type: boolean
permissions:
  contents: read
jobs:
  nightly:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Run the long tests # EDIT: any command that leaves logs in logs/
        run: |
          sudo apt-get update && sudo apt-get install -y valgrind
          mkdir -p logs && valgrind --leak-check=full --xml=yes --xml-file=logs/%p.xml ./test-program
      - uses: OWNER/memgate/.github/actions/memgate@main # EDIT: where your copy of memgate is
        if: ${{ !cancelled() }}
        with:
          name: nightly
          paths: logs
          accept: ${{ inputs.accept || false }}
          retention-days: 90
