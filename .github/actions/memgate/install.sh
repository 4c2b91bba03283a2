#!/usr/bin/env bash
# Gets the memgate that belongs to this action, and sets the output `binary`.
#   install.sh find    takes it from the PATH or the release; if neither has it, names a cache entry
#   install.sh build   takes what that entry, $KEY, held, or else builds it and sets `built`
# shellcheck source=.github/actions/memgate/common.sh
. "$GITHUB_ACTION_PATH/common.sh"
root=$(cd "$GITHUB_ACTION_PATH/../../.." && pwd)
version=$(sed -n 's/.*MEMGATE_VERSION "\(.*\)"/\1/p' "$root/pkg/base/version.h")
tarball=memgate-$version-$(uname -m).tar.gz
installed=$RUNNER_TEMP/memgate-program

is_our_version() {
    [ "$("$1" --version 2>/dev/null)" = "memgate $version" ]
}

unpack() {
    rm -rf "$installed" && mkdir "$installed" && tar -xzf "$1" --strip-components=1 -C "$installed" &&
        is_our_version "$installed/bin/memgate"
}

download() {
    curl -fsL --connect-timeout 5 --max-time 60 --retry 1 -o "$scratch/$1" \
        "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$1"
}

# A workflow names a release by its tag, or by that tag's commit.
is_release() {
    [ "$ACTION_REF" = "v$version" ] ||
        { [[ $ACTION_REF =~ ^[0-9a-f]{40}$ ]] && download COMMIT && [ "$(<"$scratch/COMMIT")" = "$ACTION_REF" ]; }
}

take_release() {
    if ! { download SHA256SUMS && download "$tarball"; }; then
        say notice "$tarball could not be downloaded, so memgate is built from source."
    elif ! grep -qxF "$(cd "$scratch" && sha256sum "$tarball")" "$scratch/SHA256SUMS"; then
        say warning "$tarball does not match its checksum, so memgate is built from source."
    elif ! unpack "$scratch/$tarball"; then
        say notice "$tarball does not run on this system, so memgate is built from source."
    else
        return 0
    fi
    return 1
}

# hashFiles() cannot see outside the workspace.
source_digest() {
    (cd "$root" && find Makefile cmd pkg templates -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum &&
        uname -m && getconf GNU_LIBC_VERSION) | sha256sum | cut -c1-32
}

find_memgate() {
    local found
    if found=$(command -v memgate) && is_our_version "$found"; then
        output binary "$found"
        return
    fi
    [ -z "$found" ] || say notice "The memgate on the PATH is not version $version, so the action uses its own."
    if is_release && take_release; then
        output binary "$installed/bin/memgate"
    else
        rm -rf "$installed"
        output cache-key "memgate-program-$(source_digest)"
    fi
}

# The job's CC, CFLAGS and PATH are for the code under test, and may well name a sanitizer.
in_clean_environment() {
    env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin http_proxy="${http_proxy:-}" https_proxy="${https_proxy:-}" "$@" >/dev/null
}

build_memgate() {
    if [ -n "$KEY" ] && is_requests_own "$KEY"; then rm -rf "$installed"; fi
    if ! is_our_version "$installed/bin/memgate"; then
        in_clean_environment "$root/.ci/install-packages" make
        in_clean_environment make -s -C "$root" deps dist TEST_PACKAGES= CFLAGS=-O2 BUILD="$scratch"
        unpack "$scratch/$tarball" || fail "The memgate that was built does not run."
        output built true
    fi
    output binary "$installed/bin/memgate"
}

command -v jq >/dev/null || fail "The action needs jq; install it in an earlier step."
scratch=$(mktemp -d "$RUNNER_TEMP/memgate.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
"$1_memgate"
