run_checker "$@"
