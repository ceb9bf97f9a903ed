become_checker "$@"
