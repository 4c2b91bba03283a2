#!/usr/bin/env bash
# Fails if the results that the cache gave, under $KEY, are a pull request's own.
# shellcheck source=.github/actions/memgate/common.sh
. "$GITHUB_ACTION_PATH/common.sh"

if is_requests_own "$KEY"; then
    fail "An earlier run of this pull request saved results that would judge it. Delete the cache entries of $GITHUB_REF."
fi
