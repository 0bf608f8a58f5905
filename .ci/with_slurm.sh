#!/usr/bin/env bash
# Run a command beside a real one-node Slurm that listens on loopback only. Needs root and Debian.
#
# Usage: .ci/with_slurm.sh COMMAND...
#  e.g.: .ci/with_slurm.sh tests/run.sh -k slurm
#
# Its settings, key and state are in a temporary folder, and it is stopped when the command ends.
set -euo pipefail
export PATH=$PATH:/usr/sbin

if ! hash slurmctld slurmd sbatch munged 2>/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    slurmctld slurmd slurm-client munge >/dev/null
fi

# Told not to listen everywhere, the daemons listen on the address of the host's name.
host=$(hostname -s)
if [[ $(getent ahostsv4 "$(hostname)") != 127.* ]]; then
  echo "$0: $(hostname) must be a loopback address in /etc/hosts" >&2
  exit 1
fi
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')

folder=$(mktemp -d)
daemons=()
stop() {
  local status=$?
  ((${#daemons[@]} < 3)) || scancel --user="$UID" || true
  kill "${daemons[@]}" || true
  wait
  rm -rf "$folder"
  exit "$status"
}
trap stop EXIT

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=voxcue
SlurmctldHost=$host($address)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=4096
# Start jobs at once, enforce --mem without cgroups, and make even small arrays need splitting.
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
JobAcctGatherParams=OverMemoryKill
MaxArraySize=4
# The node's size and its GPU are made up: only the requests for them are tested.
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=$host NodeAddr=$address CPUs=4 RealMemory=65536 Gres=gpu:1
PartitionName=test Nodes=ALL Default=YES
END
echo "Name=gpu File=/dev/null" >"$folder/gres.conf"

mungekey --create --keyfile="$folder/munge.key"
munged --foreground --force --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
  --pid-file="$folder/munged.pid" --seed-file="$folder/munge.seed" &>"$folder/munged.log" &
daemons+=($!)

wait_until() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.1
  done
  tail -n 20 "$folder"/*.log >&2
  return 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }

wait_until test -S "$folder/munge.socket"
slurmctld -D &>"$folder/slurmctld.log" &
daemons+=($!)
slurmd -D &>"$folder/slurmd.log" &
daemons+=($!)
wait_until node_is_idle

VOXCUE_TEST_SLURM=1 "$@"
