# True for a message that needs nothing but our lines at its end. `gap` is what goes before them.
is_ordinary() {
    # After an editor, git may yet drop comments or abort.
    [ "${GIT_EDITOR-}" = : ] || return
    {
        IFS= read -r line || return
        case $line in Signed-off-by:*) return 1 ;; [[:alnum:]]*) ;; *) return 1 ;; esac
        paragraph=title
        while IFS= read -r line; do
            case $line in
                [Cc][Oo][Nn][Tt][Ii][Nn][Uu][Ii][Tt][Yy]-* | *' >8 '*) return 1 ;;
                '') paragraph=none && continue ;;
                '(cherry picked '* | *[[:space:]]) return 1 ;;
            esac
            case ${line%%: *} in "$line" | '' | *[![:alnum:]-]*) kind=prose ;; *) kind=trailers ;; esac
            case $paragraph in none) paragraph=$kind ;; trailers) [ $kind = trailers ] || paragraph=mixed ;; esac
        done
    } <"$1"
    [ -z "$line" ] || return
    case $paragraph in title | prose) gap='\n' ;; trailers) gap='' ;; *) return 1 ;; esac
}

# True if the pre-commit hook has left this file for this commit, and nothing was staged after it.
is_current() {
    [ -s "$1" ] && [ ! "${GIT_INDEX_FILE-}" -nt "$1" ]
}

# True if the message may hold a trailer of ours, which is then someone else's.
is_signed() {
    while IFS= read -r line || [ -n "$line" ]; do
        case $line in [Cc][Oo][Nn][Tt][Ii][Nn][Uu][Ii][Tt][Yy]-*) return 0 ;; esac
    done <"$1"
    return 1
}

# That hook leaves a name, or whole trailers. It does not run for a clean merge, whose file is MERGE_MSG.
committer=${1%COMMIT_EDITMSG}continuity/committer
if is_current "$committer"; then
    IFS= read -r name <"$committer"
    : >"$committer"
    [ -n "$name" ] || is_signed "$1" || return 0
    if [ -n "$name" ] && is_ordinary "$1"; then
        printf '%bContinuity-Agent: %s\n' "$gap" "$name" >>"$1"
        return
    fi
elif is_current "$committer-trailers" && is_ordinary "$1"; then
    printf '%b' "$gap" >>"$1"
    while IFS= read -r line; do printf '%s\n' "$line"; done <"$committer-trailers" >>"$1"
    : >"$committer-trailers"
    return
fi
[ ! -s "$committer-trailers" ] || : >"$committer-trailers"
run_checker "$1"
