# True for a message that surely is not empty, has no trailer of ours, and ends its last line.
is_ordinary() {
    {
        IFS= read -r line || return
        case $line in Signed-off-by:*) return 1 ;; [[:alnum:]]*) ;; *) return 1 ;; esac
        while IFS= read -r line; do
            case $line in [Cc][Oo][Nn][Tt][Ii][Nn][Uu][Ii][Tt][Yy]-*) return 1 ;; esac
        done
    } <"$1"
    [ -z "$line" ] && { [ "${GIT_EDITOR-}" = : ] || ! git config commit.template >/dev/null; }
}

# The pre-commit hook has left the name. It does not run for a clean merge, whose file is MERGE_MSG.
committer=${1%COMMIT_EDITMSG}continuity/committer
if [ -f "$committer" ] && IFS= read -r name <"$committer"; then
    [ -n "$name" ] || exit 0
    if is_ordinary "$1"; then
        exec git interpret-trailers --in-place --no-divider --where=end --if-exists=add --if-missing=add \
            --trailer="Continuity-Agent: $name" "$1"
    fi
fi
# For a worker whose clone may be behind, it has also left the state of the claims that it saw.
if [ -f "$committer-and-saw" ] && { IFS= read -r name && IFS= read -r saw; } <"$committer-and-saw"; then
    if is_ordinary "$1"; then
        exec git interpret-trailers --in-place --no-divider --where=end --if-exists=add --if-missing=add \
            --trailer="Continuity-Saw: $saw" --trailer="Continuity-Agent: $name" "$1"
    fi
fi
become_checker "$1"
