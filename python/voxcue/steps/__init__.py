"""One module per `voxcue step`: the programs that run.sh and steps/ call."""
