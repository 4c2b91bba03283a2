#!/usr/bin/env bash
# Works out which earlier results this run is judged by. $KEY is the cache entry that $BRANCH saved last,
# if it has one. It sets these outputs:
#   keys                     the cache entries to try, the best first
#   copy-name, copy-run      the artifact that holds a copy of them, in case the cache has none
#   superseded               whether a run that began after this one has saved its results
# shellcheck source=.github/actions/memgate/common.sh
. "$GITHUB_ACTION_PATH/common.sh"
default=$(event '.repository.default_branch // "main"')
prefix=$(prefix_of "$BRANCH")
keys=() copy_name='' copy_run=0

# BRANCH. Sets copy_run to the newest run that has a copy, or to 0. A fork can upload under any name.
find_copy() {
    local listed
    copy_name=$(prefix_of "$1")results copy_run=0
    listed=$(api GET "actions/artifacts?name=$copy_name&per_page=100" 2>/dev/null) || return 1
    copy_run=$(jq --arg branch "$1" '[0, (.artifacts[] | select(.expired | not) | .workflow_run |
        select(.head_branch == $branch and .head_repository_id == .repository_id) | .id)] | max' <<<"$listed")
}

use_copy() {
    output copy-name "$copy_name"
    output copy-run "$copy_run"
}

use_default_branch() {
    keys+=("$(prefix_of "$default")")
    if find_copy "$default" && ((copy_run)); then use_copy; fi
}

# The entry that was saved last may be newer and fail a leak that was fixed meanwhile, or older and accept
# one that has come back: saves are not ordered. So the commits that this one builds on come first.
use_cache() {
    local parent=${BASE:-$(event '.before // env.GITHUB_SHA')} commits='[]' commit
    (($(run_of "$KEY") <= GITHUB_RUN_ID)) || keys+=("$prefix$GITHUB_SHA-")
    if [[ $KEY != "$prefix$parent-"* ]]; then
        if find_copy "$BRANCH" && ((copy_run > $(run_of "$KEY") && copy_run <= GITHUB_RUN_ID)); then
            keys=()
            use_copy
            return
        fi
        commits=$(api GET "commits?sha=$parent&per_page=50") || commits='[]'
    fi
    # The cache takes ten keys in all.
    for commit in $(jq -r --arg parent "$parent" '(map({(.sha): .parents[0].sha}) | add) as $parent_of |
        limit(7; $parent | recurse($parent_of[.] // empty))' <<<"$commits"); do
        keys+=("$prefix$commit-")
    done
    keys+=("$prefix")
}

# Copies expire without a trace, so having none proves something only of a branch whose own commits are
# all younger than that. A protected branch gets no such credit, except in a re-run of the push that created it.
may_have_had_results() {
    local name about
    name=$(jq -rn --arg name "$BRANCH" '$name | @uri')
    about=$(api GET "branches/$name") || return 0
    [[ $(event .created) != true || $(jq -r .commit.sha <<<"$about") != "$GITHUB_SHA" ]] || return 1
    [[ $(jq .protected <<<"$about") == false ]] || return 0
    ! api GET "compare/$default...$name?per_page=100" | jq -e --argjson days "${GITHUB_RETENTION_DAYS:-90}" \
        'all(.commits[].commit.committer.date; fromdate > now - $days * 86400)' >/dev/null
}

# A branch that had results may have fixed what the default branch still accepts, so it never goes back to those.
look_beyond_the_cache() {
    if ! find_copy "$BRANCH"; then
        say notice "The cache has no results of this branch, and GitHub did not list their copies. That needs 'actions: read'."
    elif ((copy_run)); then
        use_copy
    elif [[ $BRANCH != "$default" ]] && ! may_have_had_results; then
        use_default_branch
    fi
}

check_order "$KEY"
# A deleted branch of the same name may have left results, which are not those of a new one.
if [[ $BRANCH == refs/* || ($BRANCH != "$default" && $(event .created) == true && ${GITHUB_RUN_ATTEMPT:-1} == 1) ]]; then
    use_default_branch
else
    if [ -n "$KEY" ]; then use_cache; else look_beyond_the_cache; fi
    [[ $copy_name != "$prefix"* ]] || ((copy_run <= GITHUB_RUN_ID)) || output superseded true
fi
printf '%s\n' 'keys<<END' "${keys[@]}" END >>"$GITHUB_OUTPUT"
