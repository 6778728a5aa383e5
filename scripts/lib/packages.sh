# shellcheck shell=bash
# Finding PostgreSQL, and installing what is missing on Debian and its derivatives.

build_packages=(g++ make libicu-dev libxxhash-dev robin-map-dev)

no_cluster_file=/etc/postgresql-common/createcluster.d/connotation.conf
no_start_file=/usr/sbin/policy-rc.d
temporary_system_files=()

run_as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    sudo "$@"
  fi
}

write_temporary_system_file() {
  local path=$1 mode=$2 content=$3
  [[ ! -e $path ]] || return 0
  temporary_system_files+=("$path")
  printf '%s\n' "$content" >"${scratch:?}/system-file"
  run_as_root install -D -m "$mode" "$scratch/system-file" "$path"
}

remove_temporary_system_files() {
  ((${#temporary_system_files[@]} == 0)) || run_as_root rm -f "${temporary_system_files[@]}"
  temporary_system_files=()
}
add_exit_handler remove_temporary_system_files

# Installs those of the named packages that are missing. Without apt, that is left to the user.
require_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  # Concurrent scripts share apt's lists and the temporary system files. Closing the file unlocks it.
  local lock
  exec {lock}<"${root:?}/scripts/lib/packages.sh"
  flock "$lock"
  log_message "Installing missing packages with apt-get: ${missing[*]}"
  if ((EUID != 0)) && ! { command -v sudo >/dev/null && sudo true; }; then
    die "cannot become root; ask an administrator to run: apt-get install ${missing[*]}"
  fi
  # By default, PostgreSQL's packages create a cluster and start all existing clusters.
  if [[ ${missing[*]} == *postgresql* ]]; then
    write_temporary_system_file "$no_cluster_file" 644 'create_main_cluster = false'
    write_temporary_system_file "$no_start_file" 755 $'#!/bin/sh\nexit 101'
  fi
  run_quietly run_as_root apt-get update || log_message "apt-get update failed; using cached lists."
  run_quietly run_as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
    apt-get install --yes --no-install-recommends --no-remove -o DPkg::Lock::Timeout=120 \
    "${missing[@]}" </dev/null || die "could not install ${missing[*]}"
  remove_temporary_system_files
  exec {lock}<&-
}

get_major_version() { "$1" --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/'; }

is_usable_postgres() {
  [[ -x $("$1" --bindir)/postgres && -f $("$1" --pgxs) ]] &&
    [[ -f $("$1" --includedir-server)/postgres.h ]] && (($(get_major_version "$1") >= 15))
} 2>/dev/null

# Sets pg_major to the supported version whose server is installed, or else the distribution's own.
choose_packaged_version() {
  for pg_major in 18 17 16 15; do
    [[ ! -x /usr/lib/postgresql/$pg_major/bin/postgres ]] || return 0
  done
  require_packages postgresql-common
  pg_major=$(/usr/share/postgresql-common/supported-versions | tail -n 1)
  ((pg_major >= 15)) || die "this system packages PostgreSQL $pg_major; set PG_CONFIG to 15 or later"
}

# Sets PG_CONFIG and pg_major, and installs the build dependencies.
require_postgres() {
  if [[ -z ${PG_CONFIG:-} ]]; then
    PG_CONFIG=pg_config
    if ! is_usable_postgres "$PG_CONFIG" && command -v apt-get >/dev/null; then
      choose_packaged_version
      require_packages "postgresql-$pg_major" "postgresql-server-dev-$pg_major" "${build_packages[@]}"
      PG_CONFIG=/usr/lib/postgresql/$pg_major/bin/pg_config
    fi
  fi
  is_usable_postgres "$PG_CONFIG" ||
    die "$PG_CONFIG does not belong to PostgreSQL 15 or later with its server and headers; set PG_CONFIG"
  PG_CONFIG=$("$PG_CONFIG" --bindir)/pg_config
  export PG_CONFIG
  pg_major=$(get_major_version "$PG_CONFIG")
  require_packages "${build_packages[@]}"
}
