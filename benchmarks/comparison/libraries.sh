# shellcheck shell=bash disable=SC2154
# Finds the MPI libraries to compare, and builds plait-bench for them. Part of benchmarks/compare.
# Each gets a folder $work/NAME, with its plait-bench and a file `about`: family, label and launcher, a line each.

libraries=()
declare -A wrapper_of=() prefix_of=()
mpich_wrapper=""

# describe_library NAME FAMILY LABEL LAUNCHER
describe_library() {
  mkdir -p "$work/$1"
  printf '%s\n' "${@:2}" >"$work/$1/about"
  libraries+=("$1")
}

# add_peer FAMILY TITLE LAUNCHER WRAPPER [PREFIX]
add_peer() {
  local version name
  version=$("$3" --version | grep -Eo '[0-9]+\.[0-9]+' | sed -n 1p) || refuse "$3 does not tell its version"
  name=$1${version%.*}
  [[ $1 != mpich ]] || mpich_wrapper=${mpich_wrapper:-$4}
  is_chosen "$name" "$peers" || is_chosen "$1" "$peers" || return 0
  if [[ -v wrapper_of[$name] ]]; then
    echo "compare: leaving out $3: there already is a peer $name" >&2
    return
  fi
  describe_library "$name" "$1" "$2 $version" "$3"
  wrapper_of[$name]=$4
  prefix_of[$name]=${5:-}
}

add_peer_at() {
  local bin=$1/bin
  if [[ -x $bin/ompi_info ]]; then
    add_peer openmpi "Open MPI" "$bin/mpirun" "$bin/mpicc" "$1"
  elif [[ -x $bin/impi_info ]]; then
    add_peer intel "Intel MPI" "$bin/mpiexec.hydra" "" "$1"
  elif [[ -x $bin/mpichversion ]]; then
    add_peer mpich MPICH "$bin/mpiexec.hydra" "$bin/mpicc" "$1"
  else
    refuse "$1 holds no Open MPI, MPICH or Intel MPI"
  fi
}

# Debian's packages name their commands mpicc.FAMILY and mpiexec.FAMILY.
add_debian_peer() {
  if command -v "mpicc.$1" >/dev/null; then add_peer "$1" "$2" "$(command -v "mpiexec.$1")" "mpicc.$1"; fi
}

# add_plait NAME LABEL TREE: every build of Plait runs the very same plait-bench.
add_plait() {
  describe_library "$1" plait "$2" "$3/bin/mpirun"
  ln -sf "$build/bin/plait-bench" "$work/$1"
  if grep -qsx PLAIT_CHECK_INVARIANTS:BOOL=ON "$3/CMakeCache.txt"; then
    echo "compare: $3 checks its invariants, and so is slower than a release" >&2
  fi
}

find_libraries() {
  local prefix name
  add_plait plait Plait "$build"
  if [[ -n $baseline ]]; then
    [[ -x $baseline/bin/mpirun && -f $baseline/lib/libmpi_abi.so.1 ]] ||
      refuse "$baseline holds no build of Plait; run make in the baseline's source tree, and name its build/release"
    add_plait baseline Baseline "$baseline"
  fi
  [[ $peers != none ]] || return 0
  for prefix in "${prefixes[@]}"; do add_peer_at "$(realpath --canonicalize-missing "$prefix")"; done
  add_debian_peer openmpi "Open MPI"
  add_debian_peer mpich MPICH
  for name in ${peers//,/ }; do
    [[ " ${libraries[*]} " =~ \ "${name,,}"[0-9]*\  ]] || refuse "no peer '$name' was found; name its folder with --prefix"
  done
}

build_setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }

# is_stale FILE INPUT...: whether the file is missing, or older than anything in the inputs.
is_stale() { [[ ! -f $1 || -n $(find "${@:2}" -type f -newer "$1" -print -quit) ]]; }

# set_peer_flags NAME: sets $flags, for compiling, and $linking.
# Intel MPI's runtime package has no headers. It shares MPICH's binary interface, so MPICH's serve.
set_peer_flags() {
  local prefix=${prefix_of[$1]} wrapper=${wrapper_of[$1]:-$mpich_wrapper}
  [[ -n $wrapper ]] || refuse "building for Intel MPI needs MPICH's headers; install libmpich-dev"
  read -ra flags < <("$wrapper" -show | cut -d' ' -f2-)
  linking=("${flags[@]}")
  [[ -n ${wrapper_of[$1]} ]] || linking=("$(find "$prefix/lib" -name libmpi.so.12 -print -quit)")
  [[ -z $prefix ]] || linking+=("-Wl,-rpath,$prefix/lib")
}

build_for_peer() {
  local folder=$work/$1 wrapper=${wrapper_of[$1]:-$mpich_wrapper} compiler flags linking
  local archives=("$build/benchmarks/libplait_bench_common.a" "$build/src/base/libplait_base.a")
  compiler=$(build_setting CMAKE_CXX_COMPILER)
  set_peer_flags "$1"
  [[ -z $(build_setting PLAIT_SANITIZE) ]] || linking+=("-fsanitize=$(build_setting PLAIT_SANITIZE)")

  if is_stale "$folder/measure.o" "$here/measure" "$here"/common/*.hpp "$(command -v "$wrapper")"; then
    echo "compare: building plait-bench for $1" >&2
    printf '#include "%s"\n' "$here"/measure/*.cpp >"$folder/measure.cpp"
    "$compiler" -std=c++20 -O2 -DNDEBUG -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -Wno-deprecated-declarations \
      -I"$source_tree" -I"$source_tree/src" "${flags[@]}" -c "$folder/measure.cpp" -o "$folder/measure.o"
  fi
  if is_stale "$folder/plait-bench" "$folder/measure.o" "${archives[@]}"; then
    "$compiler" "$folder/measure.o" "${archives[@]}" -lfmt -lsodium "${linking[@]}" -o "$folder/plait-bench"
  fi
}

build_for_peers() {
  local name
  for name in "${!wrapper_of[@]}"; do build_for_peer "$name"; done
}
