# shellcheck shell=bash
# Reads layouts.txt and targets.txt.

tables=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

refuse() {
  echo "compare: $*" >&2
  exit 2
}

# records FILE: its lines, without comments and without blanks around the bars.
records() { sed -E '/^\s*(#|$)/d; s/\s*\|\s*/|/g' "$tables/$1"; }

layout_names() { records layouts.txt | cut -d'|' -f1; }

# is_chosen NAME LIST: whether a comma-separated list holds the name. An empty list holds all.
is_chosen() { [[ -z $2 || ,${2,,}, == *,"${1,,}",* ]]; }

# tests_of LAYOUT ROWS: a row may be named as bw:4M, bw, tcp/bw:4M or tcp/bw.
tests_of() {
  local layout test name
  while IFS='|' read -r layout test _; do
    [[ $layout == "$1" ]] || continue
    for name in {,"$layout/"}{"$test","${test%:*}"}; do
      if is_chosen "$name" "$2"; then echo "$test" && break; fi
    done
  done < <(records targets.txt)
}
