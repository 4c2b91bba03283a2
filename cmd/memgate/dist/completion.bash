# shellcheck shell=bash
# Completion for memgate. Options, formats and metrics come from the program, so they cannot go stale.
_memgate() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=

    if [ "$COMP_CWORD" = 1 ]; then
        words="run check show merge diff init ci metrics --help --version"
    elif [[ $word == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -En 's/^  (-.,|   ) (--[a-z-]+).*/\2/p')
    else
        case $before in
        init) words="github jenkins gitlab" ;;
        --build) words="cmake meson autotools cargo other" ;;
        --format) words=$("$1" check --help | sed -En 's/^ *--format .* //p' | tr , ' ') ;;
        --allow) words="unreadable truncated limit inconclusive missing" ;;
        --require) words=$("$1" metrics | sed -En 's/^([a-z]+): .*/\1/p') ;;
        --accept-only) words=$("$1" metrics | sed -En 's/^  ([a-z]+\.[a-z_]+) .*/\1/p') ;;
        --max | --min | --max-increase)
            words=$("$1" metrics | sed -En 's/^  ([a-z]+\.[a-z_]+) .*/\1=/p')
            compopt -o nospace 2>/dev/null
            ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _memgate memgate
