#!/bin/sh
# continuity-hooks launcher: `continuity init` wrote this file, and `continuity uninstall` removes it.
# The hook manager runs it as: sh THIS-FILE hook NAME ARGUMENT...
hook=$2
python='' is_missing=''

if command -v continuity >/dev/null; then
    continuity "$@"
elif python=$(git config continuity.python) && [ -x "$python" ]; then
    "$python" -EP -m continuity_hooks "$@"
else
    is_missing=1
fi
status=$?

if [ -z "$is_missing" ]; then
    # These hooks have nothing to refuse, and --no-verify does not skip them.
    case $hook in post-* | prepare-commit-msg | applypatch-msg) exit 0 ;; esac
    exit $status
fi

refuse() {
    printf '%s\n' "continuity: $1" "  help: $2" >&2
    exit 1
}

case $hook in post-*) exit 0 ;; esac
if [ -n "@AGENT_VARIABLES@" ]; then
    refuse "an agent's work must be checked, and continuity is not installed here" \
        "ask the user to install continuity-hooks, and to run: continuity install"
fi
case $hook in *-msg) exit 0 ;; esac
if [ -n "$python" ]; then
    refuse "the $hook hook cannot run: its checker is gone from $python" \
        "install continuity-hooks again, then run: continuity install"
fi
echo "continuity: nothing was checked, because continuity-hooks is not installed here" >&2
