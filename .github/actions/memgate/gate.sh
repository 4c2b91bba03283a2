#!/usr/bin/env bash
# Chooses the baseline, runs memgate and sets the outputs. A later step fails the job.
set -euo pipefail
last=.memgate-last/results.json
scratch=$(mktemp -d "$RUNNER_TEMP/memgate.XXXXXX")

output() {
    echo "$1=$2" >>"$GITHUB_OUTPUT"
}

refuse() {
    echo "::error title=memgate::$1"
    output verdict error
    output status 2
    exit 0
}

event() {
    jq -r "$1 // empty" "$GITHUB_EVENT_PATH"
}

# A pull request can edit the file, so it is read from the commit that the request is based on.
take_committed_baseline() {
    if [ -z "$base" ]; then
        [ -f "$BASELINE" ] && cp -- "$BASELINE" "$scratch/baseline.json"
        return
    fi
    git rev-parse --git-dir >/dev/null 2>&1 || return 1
    if ! git cat-file -e "$base^{commit}" 2>/dev/null; then
        # The empty value clears a header that the checkout may have left.
        local key=http.$GITHUB_SERVER_URL/.extraheader
        GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=$key GIT_CONFIG_VALUE_0='' GIT_CONFIG_KEY_1=$key \
            GIT_CONFIG_VALUE_1="Authorization: basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)" \
            git fetch --quiet --no-tags --depth=1 origin "$base" ||
            refuse "The base commit could not be fetched, so its baseline is unknown."
    fi
    git show "$base:./${BASELINE#"$PWD"/}" >"$scratch/baseline.json" 2>/dev/null
}

run() {
    status=0
    "$MEMGATE" "$COMMAND" --out "$OUT" "${options[@]}" "$@" -- "${operands[@]}" || status=$?
}

[[ $COMMAND == check || $COMMAND == merge ]] || refuse "The input 'command' must be check or merge."
[[ $ACCEPT == true || $ACCEPT == false ]] || refuse "The input 'accept' must be true or false."
[[ $OUT != *[$'\r\n']* ]] || refuse "The input 'out' must be one line."
base=$(event '.pull_request.base.sha // .merge_group.base_sha')
[[ -z $base || $ACCEPT == false ]] || refuse "A pull request cannot accept a baseline."

operands=()
shopt -s globstar
while IFS= read -r line; do
    line=${line%$'\r'}
    if [ -n "$line" ] && [ ! -e "$line" ] && compgen -G "$line" >"$scratch/matches"; then
        mapfile -t -O "${#operands[@]}" operands <"$scratch/matches"
    elif [ -n "$line" ]; then
        operands+=("$line")
    fi
done <<<"$PATHS"
read -r -d '' -a options <<<"$ARGS" || true
[ -z "$POLICY" ] || options+=(--policy "$POLICY")
[[ $ARGS != *--format* ]] || options+=(--format json)
[[ $ARGS == *--label* ]] || options+=(--label "#$GITHUB_RUN_NUMBER ${GITHUB_SHA:0:7}")

save=false
if [ -n "$SHARD" ]; then
    # Without the baseline its verdict would mislead, so it makes no annotations.
    GITHUB_ACTIONS='' run --shard "$SHARD" --baseline-optional --format json --quiet
    [ $status = 2 ] || status=0
    output suffix "-shard-${SHARD//[^0-9]/-}"
elif [ -n "$BASELINE" ] && take_committed_baseline; then
    [ "$ACCEPT" = false ] ||
        refuse "The baseline is committed; to accept more, commit one made with --write-baseline."
    run --baseline "$scratch/baseline.json"
else
    [[ -z $BASELINE || $BASELINE == memgate-baseline.json ]] ||
        echo "::warning title=memgate::The file that the input 'baseline' names is not committed, so the last results are used."
    on_branch=$([[ -z $base && $GITHUB_REF == refs/heads/* && $GITHUB_EVENT_NAME != workflow_run ]] &&
        echo true || echo false)
    if [ ! -f $last ] && [ "$GITHUB_REF" = "refs/heads/$(event .repository.default_branch)" ] && $on_branch; then
        echo "::notice title=memgate::There is no baseline yet, so this run's results become the first."
    elif [ ! -f $last ]; then
        echo "::notice title=memgate::There is no baseline yet; a run on the default branch makes one."
        [ "$ACCEPT" = true ] || on_branch=false
    fi
    if [ "$ACCEPT" = true ]; then
        # The results of a run that accepts carry the new figures, and the old history.
        mkdir -p "${last%/*}"
        GITHUB_ACTIONS='' run --baseline $last --baseline-optional --format json --quiet \
            --write-baseline "$scratch/accepted.json"
        [ ! -f "$scratch/accepted.json" ] || cp -- "$OUT/results.json" $last
    fi
    run --baseline $last --baseline-optional
    # Results hand on only what was accepted, so those of a failed run are safe to keep too.
    if $on_branch && [ $status != 2 ] && jq -e .accepted <"$OUT/results.json" >/dev/null; then
        mkdir -p "${last%/*}"
        cp -- "$OUT/results.json" $last
        save=true
    fi
fi

[[ $status == [013] && -f $OUT/results.json ]] || refuse "memgate left no results.json; see its message above."
jq -r '"verdict=\(.verdict)", "leaked-bytes=\(.metrics["leaks.bytes"])",
    "new-findings=\([.findings[] | select(.status == "new" and .kind != "note")] | length)"' \
    <"$OUT/results.json" >>"$GITHUB_OUTPUT"
output report-folder "$OUT"
output save $save
output status $status
