# There is work only after `git commit PATH`, which stamped a temporary index.
git_dir=${GIT_DIR:-.git}
[ -d "$git_dir" ] || git_dir=$(git rev-parse --git-dir)
[ -e "$git_dir/continuity/index-lacks-stamp" ] || return 0
run_checker "$@"
