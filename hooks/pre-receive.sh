[ -n "$input" ] || return 0
replay_input | run_checker "$@"
