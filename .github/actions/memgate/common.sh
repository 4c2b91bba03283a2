#!/usr/bin/env bash
# What every script of the action begins with.
set -euo pipefail

output() {
    echo "$1=$2" >>"$GITHUB_OUTPUT"
}

# LEVEL TEXT, where LEVEL is notice, warning or error.
say() {
    echo "::$1 title=memgate::$2"
}

fail() {
    say error "$1"
    exit 2
}

event() {
    jq -r "$1 // empty" "$GITHUB_EVENT_PATH"
}

# METHOD PATH [BODY_FILE]. The token stays off the command line, where other users could read it.
api() {
    curl -fsS --connect-timeout 10 --max-time 60 -X "$1" -H 'Accept: application/vnd.github+json' \
        -H @<(echo "Authorization: Bearer $TOKEN") ${3:+-H 'Content-Type: application/json' --data-binary "@$3"} \
        "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$2"
}

# KEY. A pull request's own entries are searched first, and any of its commits could have saved one.
# Without 'actions: read', a private repository does not tell.
is_requests_own() {
    [[ $GITHUB_REF == refs/pull/* ]] &&
        api GET "actions/caches?ref=$GITHUB_REF&key=$1" 2>/dev/null | jq -e '.total_count > 0' >/dev/null
}

# BRANCH. How the cache keys of the gate $GATE start. They go on with COMMIT-RUN_ID-ATTEMPT.
prefix_of() {
    echo "memgate-$(printf '%s\n' "$GATE" "$1" | sha256sum | cut -c1-16)-"
}

# KEY. Prints the run that saved it. Run ids rise, and a re-run keeps its id.
run_of() {
    if [[ $1 =~ -([0-9]+)-[0-9]+$ ]]; then echo "${BASH_REMATCH[1]}"; else echo 0; fi
}

# KEY is the entry that the branch saved last.
check_order() {
    [[ $1 != *"-$GITHUB_SHA-$GITHUB_RUN_ID-${GITHUB_RUN_ATTEMPT:-1}" ]] ||
        fail "Another gate of this run has the same 'name', so one could hide the other's leaks. Give each its own."
    (($(run_of "$1") <= GITHUB_RUN_ID)) || output superseded true
}
