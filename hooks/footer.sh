our_part "$@" || exit
[ ! -e .git/continuity/probe ] || exit 0
[ -z "$input" ] || exec <<END_OF_INPUT
$input
END_OF_INPUT
# Lines that another installer appends to this file run next, with the same arguments and input.
[ "$kept_status" = 0 ]
