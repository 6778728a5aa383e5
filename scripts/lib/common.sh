# shellcheck shell=bash
# Shared by every script: logging, a scratch directory and exit handlers.

set -euo pipefail
shopt -s nullglob

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)

log_message() { printf '%s\n' "$*" >&2; }

die() {
  log_message "${0##*/}: $*"
  exit 1
}

# Prints the comment at the top of the running script.
print_usage() { sed -n '2,/^$/s/^# \{0,1\}//p' "$0"; }

# Runs a command and shows its output only if it fails.
run_quietly() {
  local log status=0
  log=$(mktemp "$scratch/log.XXXXXX")
  "$@" >"$log" 2>&1 || status=$?
  ((status == 0)) || cat "$log" >&2
  return "$status"
}

# Copies the source tree, excluding the patterns in .gitignore, into a new directory.
copy_sources() {
  sed -e '/^#/d' -e '/^$/d' -e 's|/$||' -e 's|^/|./|' "$root/.gitignore" >"$scratch/ignored"
  mkdir "$1"
  # Status 1 only means that a file changed while it was read.
  { tar -C "$root" -c --exclude=./.git --exclude-from="$scratch/ignored" . || (($? == 1)); } |
    tar -C "$1" -x --no-same-owner
  chmod -R u+w "$1"
}

# Registers a function to call on exit. Handlers run in reverse order of registration.
add_exit_handler() { exit_handlers=("$1" "${exit_handlers[@]}"); }

run_exit_handlers() {
  local function
  trap '' HUP INT PIPE TERM
  # A child process is still running only if a signal was sent to this script alone.
  pkill -P $$ 2>/dev/null || true
  for function in "${exit_handlers[@]}"; do
    "$function" || true
  done
  rm -rf "$scratch"
}

# A socket's path must be short, make cannot handle spaces, and root's own TMPDIR may be
# unreadable by the user that runs the server.
get_scratch_parent() {
  if ((EUID != 0)) && [[ ${TMPDIR:-} =~ ^/[[:alnum:]_./-]{1,40}$ && -w $TMPDIR ]]; then
    echo "${TMPDIR%/}"
  else
    echo /tmp
  fi
}

exit_handlers=()
scratch=$(mktemp -d "$(get_scratch_parent)/connotation.XXXXXX")
trap run_exit_handlers EXIT
chmod 755 "$scratch"

# shellcheck source=scripts/lib/packages.sh
source "$root/scripts/lib/packages.sh"
# shellcheck source=scripts/lib/build.sh
source "$root/scripts/lib/build.sh"
# shellcheck source=scripts/lib/server.sh
source "$root/scripts/lib/server.sh"
