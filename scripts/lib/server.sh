# shellcheck shell=bash
# A temporary PostgreSQL. It runs from a private copy of the installation, which PostgreSQL allows
# because it finds its files relative to its programs, so the original is never written to.

# Accessible only to the server's user, which makes trust authentication safe.
server_dir=${scratch:?}/server
server_environment=()
server_settings=()

# PostgreSQL refuses to run as root. "nobody", unlike "postgres", cannot touch the system's clusters.
server_user=()
if ((EUID == 0)); then
  server_user=(setpriv --reuid="$(id -u nobody)" --regid="$(id -g nobody)" --clear-groups)
fi

# Runs a command in server_dir as the user that owns it.
run_as_server_user() { "${server_user[@]}" env --chdir="$server_dir" HOME="$server_dir" "$@"; }

chown_to_server_user() { ((EUID != 0)) || chown -R "$(id -u nobody):$(id -g nobody)" "$@"; }

unset_pg_environment() {
  local name
  for name in $(compgen -e PG); do
    [[ $name == PG_CONFIG || $name == PG_TEST_* ]] || unset "$name"
  done
  export PSQLRC=/dev/null PSQL_HISTORY=$scratch/psql_history
}

# conda writes its prefix over a long placeholder in each program, after which PostgreSQL can no
# longer detect relocation. The placeholder's unused padding is long enough for the STAGE prefix.
# Usage: rewrite_paths STAGE BINDIR OTHER_DIRECTORY...
rewrite_paths() {
  # shellcheck disable=SC2016
  find "$1$2" -type f -print0 | STAGE=$1 PATHS=$(printf '%s\n' "${@:2}") xargs -0 perl -0777 -pi -e '
    my $paths = join "|", map { quotemeta } split /\n/, $ENV{PATHS};
    my $padding = length $ENV{STAGE};
    s/(?<=\0)((?:$paths)[^\0]*)\0{$padding}(?=\0)/$ENV{STAGE}$1/g'
}

is_relocated_to() { [[ $("$staged_bindir/pg_config" --sharedir) == "$1"/* ]]; }

# Copies the installation under the given directory, adds the extension and sets staged_bindir.
stage_installation() {
  local stage=$1 directories programs
  mapfile -t directories < <("$PG_CONFIG" --bindir --pkglibdir --sharedir)
  # Some systems keep PostgreSQL's programs in /usr/bin, among all the others.
  programs=("${directories[0]}"/{pg*,post*,psql*,*db,*user})
  mkdir -p "$stage"
  tar -C / -c --exclude=bitcode --exclude=man --exclude=terminfo --exclude='*.a' \
    --exclude='connotation--*' "${programs[@]#/}" "${directories[1]#/}" "${directories[2]#/}" |
    tar -C "$stage" -x --no-same-owner
  staged_bindir=$stage${directories[0]}
  is_relocated_to "$stage" || rewrite_paths "$stage" "${directories[@]}"
  is_relocated_to "$stage" || die "the PostgreSQL of $PG_CONFIG cannot run from a copy"
  build_extension "$stage"
  chmod -R a+rX "$stage"
}

# Also stops the servers that an interrupted TAP test left behind.
stop_servers() {
  local pid_file
  while IFS= read -r pid_file; do
    run_as_server_user "$staged_bindir/pg_ctl" stop --silent --mode=immediate -D "${pid_file%/*}"
  done < <(find "$server_dir" -name postmaster.pid) 2>/dev/null
}

# Stages the installation and puts its programs first on PATH.
prepare_server() {
  unset_pg_environment
  require_postgres
  stage_installation "$scratch/postgres"
  export PATH=$staged_bindir:$PATH
  mkdir -m 700 "$server_dir"
  chown_to_server_user "$server_dir"
  add_exit_handler stop_servers
}

# The server is not instrumented, so the sanitizers' runtime has to be preloaded. It deadlocks if
# another library's constructor calls gettext before it starts; a tiny library starts it first.
prepare_sanitizers() {
  local runtime
  runtime=$(clang++ -print-file-name="libclang_rt.asan-$(uname -m).so")
  clang++ -shared -fPIC -fsanitize=address -Wl,-z,initfirst -x c++ - -o "$scratch/first.so" \
    <<<'int instrumented;'
  chmod a+r "$scratch/first.so"
  # A backend frees nothing at exit, so leak reports would be false positives.
  server_environment=(LD_PRELOAD="$runtime $scratch/first.so"
    ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0 UBSAN_OPTIONS=print_stacktrace=1)
}

# Starts the server, with server_settings added to postgresql.conf, and points clients at it.
start_server() {
  export PGDATA=$server_dir/data PGHOST=$server_dir PGPORT=5432 PGUSER=postgres PGDATABASE=postgres
  export CONNOTATION_SERVER_LOG=$server_dir/server.log
  ((${sanitize:?} == 0)) || prepare_sanitizers
  run_quietly run_as_server_user LC_ALL=C initdb --no-sync --no-locale --encoding=UTF8 --auth=trust \
    --username="$PGUSER"
  printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$PGHOST'" "${server_settings[@]}" \
    >>"$PGDATA/postgresql.conf"
  if ! run_quietly run_as_server_user "${server_environment[@]}" pg_ctl start \
    --log="$CONNOTATION_SERVER_LOG" </dev/null; then
    cat "$CONNOTATION_SERVER_LOG" >&2
    die "the server did not start"
  fi
}
