#!/usr/bin/env bash
# Run a command beside a real single-node Slurm. Needs root, and Debian's munge, slurmctld,
# slurmd, slurm-client and iproute2.
#
# It all happens in network, mount and process namespaces of its own. So nothing listens beyond
# loopback, a real /etc/slurm is covered but never touched, and every daemon ends with the command.
set -euo pipefail

if [ -z "${GEODETECT_SLURM_STATE:-}" ]; then
  [ "$(id -u)" = 0 ] || { echo "The Slurm test needs root, to make namespaces." >&2; exit 1; }
  for program in slurmctld slurmd sbatch munged mungekey ip unshare; do
    command -v $program >/dev/null || { echo "The Slurm test needs $program." >&2; exit 1; }
  done
  GEODETECT_SLURM_STATE=$(mktemp -d)
  export GEODETECT_SLURM_STATE
  trap 'rm -rf "$GEODETECT_SLURM_STATE"' EXIT
  unshare --net --mount --pid --fork --kill-child --mount-proc "$0" "$@"
  exit
fi

state=$GEODETECT_SLURM_STATE
unset SLURM_CONF
chmod 755 "$state"
mkdir "$state"/{etc,controller,node}
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, Slurm's address lookup finds nothing

cat >"$state/etc/slurm.conf" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
MinJobAge=2
JobCompType=jobcomp/filetxt
JobCompLoc=$state/finished
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES State=UP
EOF
# The job step plugin drops SLURM_CONF, so the config must be at the default place.
mount --bind "$state/etc" /etc/slurm

mungekey --create --keyfile="$state/munge.key"
munged --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munged.pid" --log-file="$state/munged.log" --seed-file="$state/munged.seed"
slurmctld
slurmd -N localhost

for _ in $(seq 60); do
  if [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; then
    "$@"
    exit
  fi
  sleep 1
done
echo "Slurm did not start:" >&2
tail -n 20 "$state"/*.log >&2
exit 1
