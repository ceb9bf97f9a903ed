# A checkout of files has nothing to resume, nor has a detached HEAD, unless it is a new worktree.
[ "${3-}" = 1 ] || exit 0
case $1 in *[!0]*) git symbolic-ref -q HEAD >/dev/null || exit 0 ;; esac
# This hook's status becomes the checkout's, which has already happened.
(become_checker "$@")
exit 0
