# Blocks a pull request that leaks more than its base branch. Pushes keep that baseline fresh.
name: memgate
on:
  pull_request:
  push:
    branches: [main] # EDIT: the branches that pull requests go into
  workflow_dispatch:
    inputs:
      accept:
        description: Accept today's findings as the baseline
        type: boolean
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Run the tests # EDIT: any command that leaves logs in logs/
        run: |
          sudo apt-get update && sudo apt-get install -y valgrind
          mkdir -p logs && valgrind --leak-check=full --xml=yes --xml-file=logs/%p.xml ./test-program
      - uses: OWNER/memgate/.github/actions/memgate@main # EDIT: where your copy of memgate is
        if: ${{ !cancelled() }}
        with:
          paths: logs
          accept: ${{ inputs.accept || false }}
