# shellcheck shell=bash
# shellcheck source=tests/harness/hosts.sh
source "$(dirname "${BASH_SOURCE[0]}")/../harness/hosts.sh"
make_hosts 2 --rails 2

scenes=$(command -v session_scenes)

# expect_silence COMMAND...: in a new folder. A rank that takes another's exit for a fault would warn.
expect_silence() {
  cd "$(mktemp -d)" || exit
  expect_success "$@"
  expect_equal "$output" ""
}

# expect_delivery HOSTS SCENE
expect_delivery() { PLAIT_RECONNECT_TIMEOUT=0.1 expect_silence mpirun --host "$1" "$scenes" "$2"; }
