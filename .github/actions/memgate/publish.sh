#!/usr/bin/env bash
# `publish.sh comment` or `publish.sh sarif` sends a report to GitHub's API. A refusal, as a fork's
# read-only token gets, is a warning: it must not change the verdict.
# shellcheck source=.github/actions/memgate/common.sh
. "$GITHUB_ACTION_PATH/common.sh"
scratch=$(mktemp -d "$RUNNER_TEMP/memgate.XXXXXX")

# Prints the id of this gate's comment and the run that wrote it. Anyone can type the marker, so the author counts.
find_comment() {
    local page found
    for ((page = 1; ; page++)); do
        api GET "issues/$1/comments?per_page=100&page=$page" >"$scratch/page" || return 1
        found=$(jq -r --arg marker "$2" 'first(.[] | select(.user.type == "Bot" and (.body | startswith($marker))) |
            "\(.id) \(.body | ltrimstr($marker) | split(" ")[0])")' "$scratch/page") || return 1
        if [[ -n $found || $(jq length "$scratch/page") -lt 100 ]]; then
            echo "$found"
            return
        fi
    done
}

comment_text() {
    echo "$1$GITHUB_RUN_ID -->"
    if [ -n "$FOLDER" ]; then
        [ "$TESTS_PASSED" = true ] || printf '**An earlier step failed, so some tests may not have run.**\n\n'
        cat -- "$FOLDER/summary.md"
    else
        echo "memgate gave no verdict."
    fi
}

publish_comment() {
    local number marker="<!-- memgate $NAME, run " found id run
    number=$(event .pull_request.number)
    [ -n "$number" ] || return 0
    found=$(find_comment "$number" "$marker") || return 1
    read -r id run <<<"$found"
    if [[ $run =~ ^[0-9]+$ ]] && ((run > GITHUB_RUN_ID)); then
        return 0
    fi
    # GitHub takes 65,536 characters.
    comment_text "$marker" | jq -Rs --arg run "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" \
        '{body: (.[:65000] + "\n\n[The run and its reports](\($run))\n")}' >"$scratch/body" || return 1
    if [ -n "$id" ]; then
        api PATCH "issues/comments/$id" "$scratch/body" >/dev/null
    else
        api POST "issues/$number/comments" "$scratch/body" >/dev/null
    fi
}

# The id keeps one gate from closing another's alerts. GitHub follows an alert by primaryLocationLineHash alone.
publish_sarif() {
    if [[ $OTHER_CODE == true || $GITHUB_EVENT_NAME =~ ^(pull_request_target|workflow_run|issue_comment)$ ]]; then
        say notice "No SARIF is uploaded: this run may have tested other code, and would replace the branch's alerts."
        return
    fi
    jq -c --arg id "memgate/$NAME/" '.runs[].automationDetails.id = $id |
        (.runs[].results[].partialFingerprints | objects) |= . + {primaryLocationLineHash: .["memgate/v1"]}' \
        <"$FOLDER/results.sarif" | gzip -c | base64 -w0 |
        jq -Rs '{commit_sha: env.GITHUB_SHA, ref: env.GITHUB_REF, sarif: .}' >"$scratch/body" &&
        api POST code-scanning/sarifs "$scratch/body" >/dev/null
}

case $1 in
comment) publish_comment || say warning "The comment was not posted. It needs 'pull-requests: write', which forks do not get." ;;
sarif) publish_sarif || say warning "The SARIF report was not uploaded. It needs code scanning, and 'security-events: write'." ;;
esac
