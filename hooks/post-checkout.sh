# A checkout of files has nothing to resume, nor has a detached HEAD, unless it is a new worktree.
[ "${3-}" = 1 ] || return 0
case $1 in *[!0]*) git symbolic-ref -q HEAD >/dev/null || return 0 ;; esac
# This hook's status becomes the checkout's, which has already happened. So ours never counts.
run_checker "$@"
return 0
