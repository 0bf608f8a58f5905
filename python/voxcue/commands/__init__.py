"""One module per `voxcue` command, each with `add_arguments` and `run`."""
