name: memgate
description: Fails the job on new leaks, memory errors, out-of-memory failures and growing peaks
inputs:
  run:
    description: The command that runs the tests, for memgate to record
    default: ""
  paths:
    description: Or else logs to read. Files, folders or archives, one on each line; a line may be a glob
    default: ""
  command:
    description: check, or merge for results.json files
    default: check
  args:
    description: More options, parted by blanks, such as --max leaks.bytes=1MiB
    default: ""
  policy:
    description: The policy, if it is not memgate.yml
    default: ""
  baseline:
    description: A committed baseline. Without that file, the base branch's last results are used
    default: memgate-baseline.json
  accept:
    description: true to accept today's findings as the baseline, or some fingerprints and metrics; not in a pull request
    default: "false"
  tests-passed:
    description: Unless true, nothing is saved or accepted. By default, whether the job's earlier steps passed
    default: ${{ job.status == 'success' }}
  comment:
    description: Keep the summary in a comment on the pull request; needs write access to pull-requests
    default: "false"
  sarif:
    description: Upload the findings to code scanning; needs write access to security-events
    default: "false"
  shard:
    description: I/N, to take one share of the files and leave the verdict to a merge
    default: ""
  name:
    description: Tells apart the baselines and artifacts of several gates
    default: gate
  matrix:
    description: What tells this job from the others of its matrix, so that each has its own baseline
    default: ${{ toJSON(matrix) }}
  out:
    description: The folder for the reports
    default: memgate-report
  retention-days:
    description: How long the reports are kept; by default, as the repository says
    default: "0"
outputs:
  verdict:
    description: pass, fail, incomplete, or error if there is none
    value: ${{ steps.gate.outputs.verdict || 'error' }}
  leaked-bytes:
    description: The metric leaks.bytes
    value: ${{ steps.gate.outputs.leaked-bytes }}
  new-findings:
    description: How many findings are new, notes aside
    value: ${{ steps.gate.outputs.new-findings }}
  report-folder:
    description: Where the reports are
    value: ${{ steps.gate.outputs.report-folder }}
runs:
  using: composite
  steps:
    - id: find
      name: Find or download memgate
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/install.sh" find'
    - id: program
      name: Restore an earlier build of memgate
      if: steps.find.outputs.binary == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/memgate-program
        key: ${{ steps.find.outputs.cache-key }}
    - id: build
      name: Build memgate, if there was none
      if: steps.find.outputs.binary == ''
      shell: bash
      env:
        KEY: ${{ steps.program.outputs.cache-matched-key }}
        TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/install.sh" build'
    - name: Save that build
      if: steps.build.outputs.built == 'true' && !startsWith(github.ref, 'refs/pull/')
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/memgate-program
        key: ${{ steps.find.outputs.cache-key }}

    - id: base
      name: Find what to compare with
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        MEMGATE: ${{ steps.find.outputs.binary || steps.build.outputs.binary }}
        MEMGATE_MATRIX: ${{ inputs.matrix }}
        SHARD: ${{ inputs.shard }}
        BASELINE: ${{ inputs.baseline }}
        TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/base.sh"'
    - id: latest
      name: Look for the branch's last results
      if: inputs.shard == ''
      uses: actions/cache/restore@v5
      with:
        path: .memgate-last
        key: ${{ steps.base.outputs.cache-key }}
        restore-keys: ${{ steps.base.outputs.prefix }}
        lookup-only: true
    - id: last
      name: Choose the results to compare with
      if: inputs.shard == ''
      shell: bash
      env:
        KEY: ${{ steps.latest.outputs.cache-matched-key }}
        GATE: ${{ steps.base.outputs.gate }}
        BRANCH: ${{ steps.base.outputs.branch }}
        BASE: ${{ steps.base.outputs.base }}
        TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/last.sh"'
    - id: cached
      name: Restore them from the cache
      if: steps.last.outputs.keys != ''
      uses: actions/cache/restore@v5
      with:
        path: .memgate-last
        key: ${{ steps.base.outputs.cache-key }}
        restore-keys: ${{ steps.last.outputs.keys }}
    - name: See who saved them
      if: steps.cached.outputs.cache-matched-key != ''
      shell: bash
      env:
        KEY: ${{ steps.cached.outputs.cache-matched-key }}
        TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/scope.sh"'
    - id: copy
      name: Or from their copy
      if: steps.cached.outputs.cache-matched-key == '' && steps.last.outputs.copy-run != ''
      continue-on-error: true
      uses: actions/download-artifact@v8
      with:
        name: ${{ steps.last.outputs.copy-name }}
        run-id: ${{ steps.last.outputs.copy-run }}
        path: .memgate-last
        github-token: ${{ github.token }}

    - id: gate
      name: Judge the tests
      shell: bash
      # The tests inherit these, so none has a common name.
      env:
        MEMGATE: ${{ steps.find.outputs.binary || steps.build.outputs.binary }}
        GATE_COMMAND: ${{ inputs.command }}
        GATE_RUN: ${{ inputs.run }}
        GATE_PATHS: ${{ inputs.paths }}
        GATE_ARGS: ${{ inputs.args }}
        GATE_POLICY: ${{ inputs.policy }}
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_TESTS_PASSED: ${{ inputs.tests-passed }}
        GATE_COMMENT: ${{ inputs.comment }}
        GATE_SARIF: ${{ inputs.sarif }}
        GATE_SHARD: ${{ inputs.shard }}
        GATE_OUT: ${{ inputs.out }}
        GATE_HAS_RESULTS: ${{ steps.latest.outputs.cache-matched-key != '' || steps.last.outputs.copy-run != '' }}
        GATE_RESTORED: ${{ steps.cached.outputs.cache-matched-key != '' || steps.copy.outcome == 'success' }}
        MEMGATE_ACCEPT: ${{ inputs.accept }}
        MEMGATE_MATRIX: ${{ inputs.matrix }}
        MEMGATE_STALE: ${{ steps.last.outputs.superseded }}
      run: '"$GITHUB_ACTION_PATH/gate.sh"'

    # The cache serves the entry that was saved last, so look again just before saving.
    - id: newest
      name: Look for results that were saved meanwhile
      if: steps.gate.outputs.save == 'true'
      uses: actions/cache/restore@v5
      with:
        path: .memgate-last
        key: ${{ steps.base.outputs.cache-key }}
        restore-keys: ${{ steps.base.outputs.prefix }}
        lookup-only: true
    - id: order
      name: See whether those are newer than this run
      if: steps.gate.outputs.save == 'true'
      shell: bash
      env:
        KEY: ${{ steps.newest.outputs.cache-matched-key }}
      run: '"$GITHUB_ACTION_PATH/order.sh"'
    - id: save
      name: Save these results for later runs
      if: steps.gate.outputs.save == 'true' && steps.order.outputs.superseded != 'true'
      uses: actions/cache/save@v5
      with:
        path: .memgate-last
        key: ${{ steps.base.outputs.cache-key }}
    # GitHub refuses uploads when the quota is full, and on Enterprise Server. That changes no verdict.
    - name: Keep a copy, which outlasts the cache
      if: steps.save.outcome == 'success'
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.base.outputs.prefix }}results
        path: ${{ steps.gate.outputs.report-folder }}/results.json
        overwrite: true

    - name: Upload the reports
      if: steps.gate.outputs.report-folder != ''
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.base.outputs.artifact }}
        path: ${{ steps.gate.outputs.report-folder }}
        retention-days: ${{ inputs.retention-days }}
        overwrite: true
    - name: Comment on the pull request
      if: inputs.comment == 'true' && inputs.shard == ''
      shell: bash
      env:
        NAME: ${{ steps.base.outputs.name }}
        FOLDER: ${{ steps.gate.outputs.report-folder }}
        TESTS_PASSED: ${{ inputs.tests-passed }}
        TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/publish.sh" comment'
    # GitHub closes the alerts that an upload lacks, so only a whole and current run uploads.
    - name: Upload the findings to code scanning
      if: >-
        inputs.sarif == 'true' && inputs.shard == '' && inputs.tests-passed == 'true' &&
        steps.gate.outputs.complete == 'true' &&
        (steps.base.outputs.event != 'branch' || steps.last.outputs.superseded != 'true')
      shell: bash
      env:
        NAME: ${{ steps.base.outputs.name }}
        FOLDER: ${{ steps.gate.outputs.report-folder }}
        OTHER_CODE: ${{ steps.base.outputs.other-code }}
        TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/publish.sh" sarif'
    - name: End with the verdict
      shell: bash
      env:
        STATUS: ${{ steps.gate.outputs.status }}
      run: |
        rm -rf .memgate-last
        exit "${STATUS:-2}"
