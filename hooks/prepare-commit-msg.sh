# Only a revert or a cherry-pick needs this: git runs no commit-msg hook for them.
[ -e "${1%/*}/MERGE_MSG" ] && [ ! -e "${1%/*}/MERGE_HEAD" ] || return 0
[ ! -d "${1%/*}/rebase-merge" ] || return 0
# --no-verify does not skip this hook, so it must never stop a commit.
run_checker "$1"
return 0
