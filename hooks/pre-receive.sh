[ -n "$input" ] || exit 0
replay_input | become_checker "$@"
