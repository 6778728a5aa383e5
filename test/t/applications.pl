# Django, SQLAlchemy and Alembic use the triggers through PgBouncer in transaction pooling mode. The
# programs are in test/applications.
use strict;
use warnings FATAL => 'all';

use Connotation;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

# Debian installs its Python packages for this interpreter.
my $python = '/usr/bin/python3';
my ($pgbouncer) = grep { -x } map { "$_/pgbouncer" } '/usr/sbin', split /:/, $ENV{PATH};
plan skip_all => 'needs PgBouncer, Django, SQLAlchemy, Alembic and psycopg2'
  unless $pgbouncer && -x $python && run_log([ $python, '-c', 'import alembic, django, psycopg2' ]);

my $node = start_node('main');
my $user = run_sql($node, 'SELECT current_user');
my $socket_directory = PostgreSQL::Test::Utils::tempdir_short;
my ($host, $port) = ($node->host, $node->port);
append_to_file("$socket_directory/users", qq{"$user" ""\n});
append_to_file("$socket_directory/pgbouncer.ini", <<~"INI");
    [databases]
    * = host=$host port=$port
    [pgbouncer]
    unix_socket_dir = $socket_directory
    listen_port = $port
    auth_type = trust
    auth_file = $socket_directory/users
    pool_mode = transaction
    default_pool_size = 2
    server_round_robin = 1
    INI
my $pooler = IPC::Run::start([ $pgbouncer, '--quiet', "$socket_directory/pgbouncer.ini" ]);
END { local $? = $?; $pooler->kill_kill if $pooler }
for (1 .. 10 * $PostgreSQL::Test::Utils::timeout_default) {
    last if -S "$socket_directory/.s.PGSQL.$port";
    usleep(100_000);
}

local @ENV{qw(PGHOST PGPORT PGUSER)} = ($socket_directory, $port, $user);
local @ENV{qw(PYTHONPATH PYTHONDONTWRITEBYTECODE)} = ('test/applications', 1);

# PgBouncer's idle connections would keep Django from dropping its test database.
command_ok([ $python, qw(-m django test helpdesk --settings=django_settings --keepdb) ], 'Django');
command_ok([ $python, 'test/applications/sqlalchemy_test.py' ], 'SQLAlchemy and Alembic');

# Six clients share two server connections, whose caches must follow every commit.
install_samples($node);
run_sql($node, <<~'SQL');
    CREATE TABLE reviews (body text, label text, prediction text);
    INSERT INTO reviews SELECT body, label FROM samples;
    SELECT connotation_auto_train('reviews', 'body', 'label');
    SELECT connotation_auto_label('reviews', 'body', 'prediction', threshold => 0);
    SQL
append_to_file("$socket_directory/script", <<~'SQL');
    \set n random(1, 100000)
    INSERT INTO reviews VALUES (sample_text(:n), sample_label(:n));
    SQL
command_ok(
    [ qw(pgbench --no-vacuum --client=6 --transactions=20), "--file=$socket_directory/script", 'postgres' ],
    'pooled clients write');
is(run_sql($node, 'SELECT count(*) FROM reviews WHERE prediction = label'), 120, 'their rows are labelled');
assert_trained_on($node, 'default', 'SELECT body, label FROM reviews', 'their rows are trained');

done_testing();
