#!/usr/bin/env bash
# Sets the outputs of `memgate ci`, and these:
#   name, artifact      what this gate is called in plain letters, and in its reports' artifact
#   cache-key, prefix   the cache entry for this run's results, and how all of that branch start
# shellcheck source=.github/actions/memgate/common.sh
. "$GITHUB_ACTION_PATH/common.sh"

[[ $BASELINE$NAME != *[$'\r\n']* ]] || fail "The inputs 'baseline' and 'name' must be one line."
[ -z "$SHARD" ] || NAME=${NAME//[^A-Za-z0-9._-]/-}-shard-${SHARD//[^0-9]/-}

# This fetches the base commit, so that the step that runs the tests needs no token.
# The empty value clears a header that the checkout may have left.
header=http.$GITHUB_SERVER_URL/.extraheader
facts=$(GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=$header GIT_CONFIG_VALUE_0='' GIT_CONFIG_KEY_1=$header \
    GIT_CONFIG_VALUE_1="Authorization: basic $(printf 'x-access-token:%s' "$TOKEN" | base64 -w0)" \
    "$MEMGATE" ci ${BASELINE:+--baseline "$BASELINE"} -- "$NAME")
echo "$facts" >>"$GITHUB_OUTPUT"

GATE=$(sed -n 's/^gate=//p' <<<"$facts")
prefix=$(prefix_of "$(sed -n 's/^branch=//p' <<<"$facts")")
output name "${GATE//[^A-Za-z0-9._-]/-}"
output artifact "memgate-${GATE//[^A-Za-z0-9._-]/-}"
output prefix "$prefix"
output cache-key "$prefix$GITHUB_SHA-$GITHUB_RUN_ID-${GITHUB_RUN_ATTEMPT:-1}"

# Only a pull request could have put this here, to pass as a baseline.
rm -rf .memgate-last
