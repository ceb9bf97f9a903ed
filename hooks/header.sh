#!/bin/sh
# continuity-hooks shim: `continuity install` wrote this file, and `continuity uninstall` removes it.
# Put your own lines in a hook of the same name in ../hooks.kept/, which runs before this one.
# It calls nothing but git and the checker, so it works with any PATH.
hook='' python='' package='' python_from_here='' package_from_here='' remedy=''

# The refs of a push come on standard input, and two programs need them.
input=''
case $hook in pre-push | pre-receive) input=$(while IFS= read -r line; do printf '%s\n' "$line"; done) ;; esac
replay_input() {
    [ -z "$input" ] || printf '%s\n' "$input"
}

# The hook that was here before runs first, and can veto. `continuity doctor` fires ours alone.
case $0 in */*) kept=${0%/*}.kept/$hook ;; *) kept=$PWD.kept/$hook ;; esac
kept_status=0
if [ -x "$kept" ] && [ ! -e .git/continuity/probe ]; then
    replay_input | "$kept" "$@" || kept_status=$?
fi
# After the fact there is nothing to veto, and our part is still to do.
case $hook in post-*) ;; *) [ "$kept_status" = 0 ] || exit "$kept_status" ;; esac

is_installed() {
    # A checker that was installed in the checkout, or beside it, has moved with it.
    here=${kept%.kept/*}
    [ -x "$python" ] || [ ! -x "$here/$python_from_here" ] || python=$here/$python_from_here
    [ -f "$package" ] || package=$here/$package_from_here
    [ -x "$python" ] && [ -f "$package" ] && return
    printf '%s\n' "continuity: the $hook hook cannot run: its checker is gone from $python" \
        "  help: $remedy" >&2
    return 1
}

# -EP: neither the environment nor a file in the repository can stand in for one of our modules.
run_checker() {
    is_installed || return 2
    # By these ids the checker finds git, and stops a test run when git is killed.
    CONTINUITY_SHIM_PID=$$ CONTINUITY_SHIM_CALLER=$PPID \
        "$python" -EP -c 'from continuity_hooks.__main__ import run; run()' hook "$hook" "$@"
}
