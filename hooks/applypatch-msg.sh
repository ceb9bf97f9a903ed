# `git am` runs no commit-msg hook. A rebase, which may use it, keeps the names that it finds.
[ ! -e "${1%/*}/rebasing" ] || return 0
run_checker "$1"
return 0
