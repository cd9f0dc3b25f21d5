# shellcheck shell=bash
# A real sshd on test hosts, and a PLAIT_SSH that can log in to it. Source it after hosts.sh and jobs.sh.
# shellcheck disable=SC2154 # hosts.sh sets $scratch

require_commands sshd ssh ssh-keygen
require_real_root

ssh-keygen -q -t ed25519 -N "" -f "$scratch/host_key"
ssh-keygen -q -t ed25519 -N "" -f "$scratch/user_key"
echo "* $(<"$scratch/host_key.pub")" >"$scratch/known_hosts"
mkdir /run/sshd "$scratch/home"
cat >"$scratch/sshd_config" <<END
HostKey $scratch/host_key
AuthorizedKeysFile $scratch/user_key.pub
StrictModes no
PidFile none
SetEnv HOME=$scratch/home
END
cat >"$scratch/ssh_config" <<END
IdentityFile $scratch/user_key
IdentitiesOnly yes
UserKnownHostsFile $scratch/known_hosts
KexAlgorithms curve25519-sha256
END
export PLAIT_SSH="ssh -F $scratch/ssh_config"
unset KUBERNETES_SERVICE_HOST SSH_ASKPASS_REQUIRE

sshd_listens() { [[ -n $(on "$1" ss -Htln sport "$2") ]]; }

# start_sshd HOST PORT [OPTION...]: its log is $scratch/HOST-PORT.log.
start_sshd() {
  on "$1" "$(command -v sshd)" -f "$scratch/sshd_config" -E "$scratch/$1-$2.log" -p "$2" "${@:3}"
  wait_until 30 sshd_listens "$1" "$2"
}

# configure_ssh LINE...: PLAIT_SSH gets a configuration file with these lines more.
configure_ssh() {
  printf '%s\n' "Include $scratch/ssh_config" "$@" >"$scratch/more_config"
  PLAIT_SSH="ssh -F $scratch/more_config"
}
