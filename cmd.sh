# shellcheck shell=bash
# Where jobs run. Any runner on PATH that takes the arguments of Kaldi's run.pl will do:
#
#   run_local.sh                            this machine
#   run_slurm.sh --partition short          a Slurm cluster; other options go to sbatch
#   queue.pl --config /abs/queue.conf       your site's own queue.pl, slurm.pl or run.pl
#
# Edit the default here, export train_cmd, or give run.sh --cmd.
export train_cmd=${train_cmd:-run_local.sh}
