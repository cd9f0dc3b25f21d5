#!/bin/bash
# fabric_test.sh PLUG-IN: sessions over a fabric, with TCP standing in for the hardware.
# shellcheck source=tests/sessions/common.sh
source "$(dirname "$0")/common.sh"

export PLAIT_TRANSPORTS=$1 PLAIT_OFI_PROVIDER=tcp UCX_TLS=tcp

test_a_session_after_finalize_starts_the_fabric_anew() {
  expect_silence mpirun --host h1,h2 "$scenes" after_world
}

test_a_rank_may_exit_right_after_its_session() {
  expect_delivery h1,h2:2 last_words_and_exit
}

run_tests "${@:2}"
