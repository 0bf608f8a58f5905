# shellcheck shell=bash
# Where jobs run. Any runner that takes the arguments of Kaldi's run.pl will do:
#
#   run_local.sh                            this machine
#   run_slurm.sh --partition short          a Slurm cluster; other options go to sbatch
#   queue.pl --mem 8G                       Kaldi's queue.pl, slurm.pl or run.pl, from PATH or utils/
#
# Edit the default here, export train_cmd, or give run.sh --cmd.
export train_cmd=${train_cmd:-run_local.sh}

# The same for jobs on a GPU, and how many of them there are. If empty, as for the other jobs.
export cuda_cmd=${cuda_cmd:-}
export cuda_nj=${cuda_nj:-}
