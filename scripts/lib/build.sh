# shellcheck shell=bash
# Building outside the source tree, with PGXS or CMake.
#
#   CONNOTATION_BUILD_DIR     keeps builds and test output there; by default they are removed
#   CONNOTATION_JOBS          compilers or tests to run at once; by default one for each core
#   CONNOTATION_SANITIZE=1    builds with Clang, ASan, UBSan and assertions, and shares the core
#   CONNOTATION_SHARE_CORE=1  links the extension with the unit tests' build of src/core
#   CONNOTATION_WERROR=1      treats warnings as errors

build_dir=$(realpath -m -- "${CONNOTATION_BUILD_DIR:-$scratch/build}")
jobs=${CONNOTATION_JOBS:-$(nproc)}
sanitize=${CONNOTATION_SANITIZE:-0}
share_core=$((sanitize || ${CONNOTATION_SHARE_CORE:-0}))
werror=${CONNOTATION_WERROR:-0}
optimize=1

# Do not inherit the options and variables of a parent make.
unset MAKEFLAGS MAKELEVEL MFLAGS

# Sets variant_dir to a build directory keyed by the name, source root and remaining arguments.
choose_variant_dir() {
  local name=$1 checksum
  shift
  checksum=$(printf '%s\n' "${root:?}" "$@" | cksum)
  variant_dir=$build_dir/$name-${checksum%% *}
  mkdir -p "$variant_dir"
}

# Sets extension_variables, for make, and the variant_dir of the extension that is built with them.
choose_extension_variant() {
  local flags=(-g1)
  ((werror == 0)) || flags+=(-Werror)
  ((optimize)) || flags=(-O0 -g0)
  ((share_core == 0)) || flags+=(-O1)
  ((sanitize == 0)) || flags+=('-fsanitize=address,undefined' -fno-sanitize-recover=all
    -D_GLIBCXX_ASSERTIONS -DCONNOTATION_ASSERTIONS)
  extension_variables=(EXTRA_CXXFLAGS="${flags[*]}")
  ((sanitize == 0)) || extension_variables+=(CXX=clang++)
  ((optimize && !share_core)) || extension_variables+=(LTO=)
  choose_variant_dir "pg${pg_major:?}" "$("$PG_CONFIG")" "${flags[@]}"
}

# Builds the extension and installs it under the given DESTDIR.
build_extension() {
  local variables=(DESTDIR="$1")
  if ((share_core)); then
    build_test_target connotation_core || return
    local core_library=$variant_dir/libconnotation_core.a
  fi
  choose_extension_variant
  # make cannot handle spaces, so its inputs are referenced through symbolic links.
  ln -sfn "$root" "$variant_dir/source"
  if ((share_core)); then
    ln -sfn "$core_library" "$variant_dir/core.a"
    variables+=(CORE_LIBRARY=core.a)
  fi
  log_message "Building connotation for PostgreSQL $pg_major"
  flock "$variant_dir" make --silent --no-print-directory --jobs="$jobs" -C "$variant_dir" \
    -f source/Makefile "${extension_variables[@]}" "${variables[@]}" install >&2
}

# Usage: configure_with_cmake NAME [CMAKE_OPTION...]. Sets variant_dir.
configure_with_cmake() {
  local name=$1
  shift
  local options=(-DCMAKE_UNITY_BUILD=ON -DCONNOTATION_SANITIZE="$sanitize"
    -DCONNOTATION_WERROR="$werror" "$@")
  require_packages "${build_packages[@]:?}" cmake ninja-build
  choose_variant_dir "$name" "${options[@]}"
  run_quietly flock "$variant_dir" cmake -G Ninja -S "$root" -B "$variant_dir" "${options[@]}"
}

# Usage: build_with_cmake NAME TARGET [CMAKE_OPTION...]. The result is in variant_dir.
build_with_cmake() {
  configure_with_cmake "$1" "${@:3}" || return
  log_message "Building $2"
  run_quietly flock "$variant_dir" cmake --build "$variant_dir" --parallel "$jobs" --target "$2"
}

# The sanitized unit tests and the fuzzers share one build, with Clang because of libFuzzer.
build_instrumented() {
  require_packages clang libclang-rt-dev libgtest-dev libgmock-dev
  sanitize=1 build_with_cmake instrumented "$1" -DCMAKE_CXX_COMPILER=clang++ -DCONNOTATION_FUZZ=ON
}

# Builds a CMake target in the unit tests' configuration. The result is in variant_dir.
build_test_target() {
  if ((sanitize)); then
    build_instrumented "$1"
    return
  fi
  # A PostgreSQL that brings its own ICU is tested with that one.
  local prefix options=()
  prefix=$(dirname "$("$PG_CONFIG" --includedir)")
  [[ $prefix == /usr* || ! -d $prefix/include/unicode ]] || options=(-DICU_ROOT="$prefix")
  require_packages libgtest-dev libgmock-dev
  build_with_cmake unit "$1" "${options[@]}"
}
