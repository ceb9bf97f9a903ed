# This signs the commits for which git runs no commit-msg hook: --no-verify, a revert, a cherry-pick.
git_dir=${1%/*} judged=''
[ ! -s "$git_dir/continuity/committer-pid" ] || read -r judged <"$git_dir/continuity/committer-pid"
if [ "$judged" = "$PPID" ]; then
    : >"$git_dir/continuity/committer-pid"
    return 0
fi
# A rebase keeps the trailers that it finds. At one of its stops, someone else may be committing.
[ ! -d "$git_dir/rebase-merge" ] || [ -e "$git_dir/rebase-merge/stopped-sha" ] || return 0
# --no-verify does not skip this hook, so it must never stop a commit.
run_checker "$@"
return 0
