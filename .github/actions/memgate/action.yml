name: memgate
description: Fails the job on new leaks, memory errors and out-of-memory failures in its logs
inputs:
  paths:
    description: Files, folders or archives, one on each line; a line may be a glob
    required: true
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
    description: Accept today's findings as the baseline; not in a pull request
    default: "false"
  shard:
    description: I/N, to take one share of the files and leave the verdict to a merge
    default: ""
  name:
    description: Tells apart the baselines and artifacts of several gates, as in a matrix
    default: gate
  out:
    description: The folder for the reports
    default: memgate-report
  retention-days:
    description: How long the reports are kept; by default, as the repository says
    default: "0"
outputs:
  verdict:
    description: pass, fail, incomplete, or error if there is none
    value: ${{ steps.gate.outputs.verdict }}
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
    - id: setup
      name: Find or build memgate
      shell: bash
      env:
        NAME: ${{ inputs.name }}
      run: '"$GITHUB_ACTION_PATH/setup.sh"'
    - name: Restore the base branch's last results
      if: inputs.shard == ''
      uses: actions/cache/restore@v5
      with:
        path: .memgate-last
        key: ${{ steps.setup.outputs.cache-key }}
        restore-keys: |
          ${{ steps.setup.outputs.branch-prefix }}
          ${{ steps.setup.outputs.default-prefix }}
    - id: gate
      name: Judge the logs
      shell: bash
      env:
        MEMGATE: ${{ steps.setup.outputs.binary }}
        COMMAND: ${{ inputs.command }}
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        POLICY: ${{ inputs.policy }}
        BASELINE: ${{ inputs.baseline }}
        ACCEPT: ${{ inputs.accept }}
        SHARD: ${{ inputs.shard }}
        OUT: ${{ inputs.out }}
        TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/gate.sh"'
    - name: Upload the reports
      if: steps.gate.outputs.verdict != 'error'
      uses: actions/upload-artifact@v7
      with:
        name: memgate-${{ steps.setup.outputs.name }}${{ steps.gate.outputs.suffix }}
        path: ${{ steps.gate.outputs.report-folder }}
        retention-days: ${{ inputs.retention-days }}
        overwrite: true
    - name: Save these results for later runs
      if: steps.gate.outputs.save == 'true'
      uses: actions/cache/save@v5
      with:
        path: .memgate-last
        key: ${{ steps.setup.outputs.cache-key }}
    - name: End with the verdict
      shell: bash
      env:
        STATUS: ${{ steps.gate.outputs.status }}
      run: |
        rm -rf .memgate-last
        exit "${STATUS:-2}"
