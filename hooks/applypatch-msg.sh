# `git am` runs no commit-msg hook. A rebase, which may use it, keeps the names that it finds.
[ ! -e "${1%/*}/rebasing" ] || exit 0
(become_checker "$1")
exit 0
