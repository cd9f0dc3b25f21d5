# shellcheck shell=bash disable=SC2154
# An NFS server on the head of a test bed, and its mounts on the test hosts. For the guest only; source hosts.sh first.
# Each host has its own network and name, so the kernel makes it a client of its own, with caches of its own.

# FOLDER of the server is $exports/FOLDER on the head, and $mounts/VERSION/FOLDER on each host.
readonly exports=$scratch/exports mounts=$scratch/mounts
readonly server=10.1.0.$head_number

# export_tmpfs FOLDER SIZE
export_tmpfs() { mount --mkdir -t tmpfs -o "size=$2" export "$exports/$1"; }

# export_with_quota FOLDER KIB: a limit for `nobody`, who the clients' root is to the server.
export_with_quota() {
  modprobe -a loop crc32c_generic ext4 quota_v2
  mkfs.ext4 -q -O quota,^has_journal "$scratch/$1.ext4" 32M >/dev/null
  mount --mkdir -o loop,usrquota "$scratch/$1.ext4" "$exports/$1"
  chmod 777 "$exports/$1"
  setquota nobody 0 "$2" 0 0 "$exports/$1"
}

list_exports() {
  local folder number=0
  for folder in "$exports" "$exports"/*; do echo "$folder *(rw,crossmnt,no_subtree_check,fsid=$((number++)))"; done
}

start_server() {
  modprobe nfsd
  mkdir -p /var/lib/nfs /run/rpcbind
  touch /var/lib/nfs/{etab,rmtab}
  echo "_rpc:x:900:900::/run/rpcbind:/bin/false" >>/etc/passwd
  mount -t nfsd nfsd /proc/fs/nfsd
  mount --mkdir -t rpc_pipefs pipes /var/lib/nfs/rpc_pipefs
  list_exports >/etc/exports
  exportfs -a
  rpcbind
  rpc.mountd
  # Tells the server that it had no clients before. It would wait 90 s for them to reclaim their locks.
  nfsdcld
  rpc.nfsd 4
}

# Cached sizes and names outlast the test, so that waiting cures nothing.
mount_on() {
  local options=addr=$server,proto=tcp,actimeo=3600
  on "$1" mount --internal-only -t nfs -o "$options,vers=3,nolock" "$server:$exports" "$mounts/3"
  on "$1" mount --internal-only -t nfs -o "$options,vers=4.2" "$server:/" "$mounts/4.2"
}

# Clients would wait for a server that has gone, and the server for its daemons.
stop_nfs() {
  local host
  for host in "${hosts[@]}"; do on "$host" umount --internal-only --lazy "$mounts"/*; done
  rpc.nfsd 0
}

# Serves the folders that have been exported, to the hosts that have been made.
start_nfs() {
  local host
  start_server
  modprobe -a nfsv3 nfsv4
  mkdir -p "$mounts"/{3,4.2}
  trap stop_nfs EXIT
  for host in "${hosts[@]}"; do mount_on "$host"; done
}

export_tmpfs . 1m
