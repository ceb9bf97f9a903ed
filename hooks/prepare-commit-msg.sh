# Only a revert or a cherry-pick needs this: git runs no commit-msg hook for them.
[ -e "${1%/*}/MERGE_MSG" ] && [ ! -e "${1%/*}/MERGE_HEAD" ] || exit 0
[ ! -d "${1%/*}/rebase-merge" ] || exit 0
# --no-verify does not skip this hook, so it must never stop a commit.
(become_checker "$1")
exit 0
