#!/usr/bin/env bash
# Finds or builds the binary, and names the cache entries that hold baselines.
set -euo pipefail
root=$(cd "$GITHUB_ACTION_PATH/../../.." && pwd)

if ! binary=$(command -v memgate); then
    binary=$RUNNER_TEMP/memgate-build/memgate
    [ -x "$binary" ] || make -s -C "$root" deps all TEST_PACKAGES= BUILD="${binary%/*}" >/dev/null
fi

# Only a pull request's own workflow could have put this here, to pass as a baseline.
rm -rf .memgate-last

digest() {
    printf '%s\n' "$@" | sha256sum | cut -c1-16
}

branch=${GITHUB_BASE_REF:-$(jq -r '.merge_group.base_ref // env.GITHUB_REF' "$GITHUB_EVENT_PATH")}
default=$(jq -r '.repository.default_branch // "main"' "$GITHUB_EVENT_PATH")
prefix=memgate-$(digest "$NAME" "${branch#refs/heads/}")-
{
    echo "binary=$binary"
    echo "name=${NAME//[^A-Za-z0-9._-]/-}"
    echo "branch-prefix=$prefix"
    echo "default-prefix=memgate-$(digest "$NAME" "$default")-"
    echo "cache-key=$prefix$GITHUB_RUN_ID-${GITHUB_RUN_ATTEMPT:-1}"
} >>"$GITHUB_OUTPUT"
