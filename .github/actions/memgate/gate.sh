#!/usr/bin/env bash
# Runs memgate once and sets the outputs. The action's last step fails the job.
# shellcheck disable=SC2153 # The step sets the GATE_ variables.
# shellcheck source=.github/actions/memgate/common.sh
. "$GITHUB_ACTION_PATH/common.sh"
last=.memgate-last
operands=() options=()

refuse() {
    say error "$1"
    output status 2
    exit 0
}

read_paths() {
    local line matches
    shopt -s globstar
    while IFS= read -r line; do
        line=${line%$'\r'}
        if [ -n "$line" ] && [ ! -e "$line" ] && matches=$(compgen -G "$line"); then
            mapfile -t -O "${#operands[@]}" operands <<<"$matches"
        elif [ -n "$line" ]; then
            operands+=("$line")
        fi
    done <<<"$GATE_PATHS"
}

[[ $GATE_COMMAND == check || $GATE_COMMAND == merge ]] || refuse "The input 'command' must be check or merge."
[[ $GATE_OUT != *[$'\r\n']* ]] || refuse "The input 'out' must be one line."
[[ ${GATE_RUN:+run}${GATE_PATHS:+paths} =~ ^(run|paths)$ ]] || refuse "Give one of the inputs 'run' and 'paths'."
[[ ${MEMGATE_ACCEPT:-false} == false || $GATE_TESTS_PASSED == true ]] ||
    refuse "Nothing is accepted after a failed step, since tests may not have run."
if [ -n "$GATE_RUN" ]; then GATE_COMMAND=run operands=(bash -eo pipefail -c "$GATE_RUN"); else read_paths; fi
read -r -d '' -a options <<<"$GATE_ARGS" || true
[ -z "$GATE_POLICY" ] || options+=(--policy "$GATE_POLICY")
if [[ $GATE_ARGS == *--format* ]]; then
    options+=(--format json)
    [ "$GATE_COMMENT" != true ] || options+=(--format markdown)
    [ "$GATE_SARIF" != true ] || options+=(--format sarif)
fi
if [ -n "$GATE_SHARD" ]; then
    # Without the baseline its verdict would mislead, so it makes no annotations.
    export GITHUB_ACTIONS=''
    options+=(--shard "$GATE_SHARD" --baseline-optional --format json --quiet)
    [[ $GATE_ARGS == *--label* ]] || options+=(--label "#$GITHUB_RUN_NUMBER ${GITHUB_SHA:0:7}")
else
    options+=(--ci "$last")
    [[ ${GATE_BASELINE:-memgate-baseline.json} == memgate-baseline.json ]] || options+=(--baseline "$GATE_BASELINE")
fi

# A restore that broke off is reported as a miss, and may have left a part of the file.
if [ "$GATE_RESTORED" != true ]; then
    rm -rf $last && mkdir $last
    [ "$GATE_HAS_RESULTS" != true ] || touch $last/results.json
fi

status=0
"$MEMGATE" "$GATE_COMMAND" --out "$GATE_OUT" "${options[@]}" -- "${operands[@]}" || status=$?
[[ $status == [013] && -f $GATE_OUT/results.json ]] || refuse "memgate gave no verdict (status $status); see its message above."

jq -r '"verdict=\(.verdict)", "leaked-bytes=\(.metrics["leaks.bytes"])",
    "new-findings=\([.findings[] | select(.status == "new" and .kind != "note")] | length)",
    "complete=\(all(.problems[]; .allowed) and all(.checks[]; [.name, .status] != ["command", "fail"]))"' \
    <"$GATE_OUT/results.json" >>"$GITHUB_OUTPUT"
output report-folder "$GATE_OUT"
output status "$([ -n "$GATE_SHARD" ] && echo 0 || echo $status)"
# After a failed step, the leaks of tests that never ran could count as fixed.
if [[ -f $last/next.json && $GATE_TESTS_PASSED == true ]]; then
    mv $last/next.json $last/results.json
    output save true
fi
