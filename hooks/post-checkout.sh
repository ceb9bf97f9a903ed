# A checkout of files has nothing to resume, nor has a detached HEAD, unless it is a new worktree.
[ "${3-}" = 1 ] || exit "$kept_status"
case $1 in *[!0]*) git symbolic-ref -q HEAD >/dev/null || exit "$kept_status" ;; esac
# This hook's status becomes the checkout's, which has already happened. So ours never counts.
(become_checker "$@")
exit "$kept_status"
