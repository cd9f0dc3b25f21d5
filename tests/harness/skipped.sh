#!/bin/bash
# skipped.sh REASON: the whole of a test that this build cannot run.
# shellcheck source=tests/harness/checks.sh
source "$(dirname "$0")/checks.sh"

skip "$1"
