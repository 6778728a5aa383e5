# A database's owner can dump and restore its triggers and grants with no help from a superuser.
use strict;
use warnings FATAL => 'all';

use Connotation;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('main', no_extension => 1);
run_sql($node, <<~'SQL');
    CREATE ROLE owner LOGIN;
    CREATE ROLE reader;
    CREATE ROLE manager;
    CREATE ROLE tenant;
    CREATE DATABASE original OWNER owner;
    ALTER ROLE ALL SET search_path = ext, public;
    SQL

# The dropped column changes the attribute numbers of the others in a restore.
run_sql($node, <<~'SQL', 'original');
    SET ROLE owner;
    CREATE SCHEMA ext;
    GRANT USAGE ON SCHEMA ext TO reader, manager, tenant;
    CREATE EXTENSION connotation SCHEMA ext;
    CREATE TABLE reviews (dropped integer, body text, label text, prediction text);
    ALTER TABLE reviews DROP dropped;
    INSERT INTO reviews VALUES ('superb', '+'), ('awful', '-'), ('dull', '-');
    SELECT connotation_auto_train('reviews', 'body', 'label');
    SELECT connotation_auto_label('reviews', 'body', 'prediction', threshold => 0);
    SELECT connotation_grant('reader', 'classify'), connotation_grant('reader', 'inspect');
    SELECT connotation_grant('manager', 'train'), connotation_grant('manager', 'manage');
    SELECT connotation_create('own'), connotation_grant('tenant', 'train', 'own');
    SQL

sub copy_database {
    my ($from, $to, @options) = @_;
    my $dump = PostgreSQL::Test::Utils::tempdir() . '/dump';
    run_sql($node, "CREATE DATABASE $to OWNER owner");
    $node->command_ok([ 'pg_dump', '--username=owner', '--format=custom', "--file=$dump", $from ],
        "the owner dumps $from");
    $node->command_checks_all(
        [ 'pg_restore', '--username=owner', '--exit-on-error', "--dbname=$to", @options, $dump ],
        0, [qr/\A\z/], [qr/\A\z/], "the owner restores it as $to");
}

sub revoke_and_get_access_levels {
    my ($role, $access, $database) = @_;
    run_sql($node, "SET ROLE owner; SELECT connotation_revoke('$role', '$access')", $database);
    return get_access_levels($node, $role, $database);
}

copy_database('original', 'restored');
is(run_sql($node, <<~'SQL', 'restored'), '+', 'the restored table is labelled');
    DELETE FROM reviews WHERE body = 'dull';
    INSERT INTO reviews VALUES ('superb stuff', '+') RETURNING prediction;
    SQL
assert_trained_on($node, 'default', 'SELECT body, label FROM reviews',
    'the restored table trains its model', 'restored');
is(get_access_levels($node, 'reader', 'restored'), 'classify inspect', 'grants are restored');
is(get_access_levels($node, 'manager', 'restored'), 'classify inspect train manage', 'manage access is restored');

sub get_privileges {
    my ($database) = @_;
    return run_sql($node, <<~'SQL', $database);
        SELECT name, item::text
        FROM (SELECT proname, proacl FROM pg_proc WHERE pronamespace = 'ext'::regnamespace
              UNION ALL SELECT relname, relacl FROM pg_class WHERE relnamespace = 'ext'::regnamespace
              UNION ALL SELECT attname, attacl FROM pg_attribute
                        WHERE attrelid = 'connotation_access'::regclass) AS object (name, acl),
             unnest(acl) item
        ORDER BY 1, 2;
        TABLE connotation_grants ORDER BY 1, 2, 3;
        SQL
}

copy_database('restored', 'restored_twice', '--jobs=3');
copy_database('restored_twice', 'restored_thrice', '--single-transaction');
is(get_privileges($_), get_privileges('original'), "$_ has the same privileges, from the same grantor")
  for qw(restored restored_twice restored_thrice);

is(revoke_and_get_access_levels('manager', 'manage', 'restored'), 'classify train',
    'a restored grant is revoked');
is(revoke_and_get_access_levels('manager', 'train', 'restored'), '', 'the last restored grant is revoked');

is(get_access_levels($node, 'reader', 'restored_twice'), 'classify inspect', 'grants are restored a second time');
is(revoke_and_get_access_levels('reader', 'inspect', 'restored_twice'), 'classify',
    'restored access levels are revoked separately');

run_sql($node, <<~'SQL', 'restored_twice');
    SET ROLE owner;
    GRANT USAGE ON SCHEMA ext TO PUBLIC;
    SELECT connotation_grant('public', 'train');
    SQL
copy_database('restored_twice', 'public_grant');
is(get_privileges('public_grant'), get_privileges('restored_twice'), 'a grant to everyone is restored too');

sub get_tenant_access {
    my ($role, $database) = @_;
    return join '; ', map { get_access_levels($node, $role, $database, $_) } qw(own default);
}
is(get_tenant_access('tenant', 'restored_thrice'), 'classify train; ', 'a grant on one model is restored');

copy_database('original', 'no_privileges', '--no-privileges');
is(run_sql($node, 'TABLE connotation_grants', 'no_privileges'),
    'pg_database_owner|manage|', 'a restore without privileges has no grant');

# A superuser's restore can create each trigger as its table's owner, who needs no access.
my $dump = PostgreSQL::Test::Utils::tempdir() . '/dump';
run_sql($node, 'CREATE ROLE app; CREATE DATABASE application; CREATE DATABASE authorized');
run_sql($node, 'GRANT CREATE ON DATABASE authorized TO app');
run_sql($node, <<~'SQL', 'application');
    CREATE EXTENSION connotation SCHEMA public;
    CREATE SCHEMA app AUTHORIZATION app CREATE TABLE reviews (body text, label text, prediction text);
    SELECT connotation_auto_train('app.reviews', 'body', 'label');
    SELECT connotation_auto_label('app.reviews', 'body', 'prediction');
    SQL
$node->command_ok([ 'pg_dump', '--format=custom', "--file=$dump", 'application' ], 'a superuser dumps');
$node->command_ok(
    [ 'pg_restore', '--use-set-session-authorization', '--exit-on-error', '--dbname=authorized', $dump ],
    'a superuser restores');
is(run_sql($node, 'SELECT count(*) FROM connotation_triggers', 'authorized'),
    2, 'triggers are restored with --use-set-session-authorization');

# Access ends with its role, and no later role inherits it.
sub run_as_owner { return run_and_get_error($node, "SET ROLE owner; $_[0]", 'restored_thrice') }
run_sql($node, 'CREATE ROLE leaver; GRANT leaver TO owner');
run_as_owner(<<~'SQL');
    GRANT USAGE ON SCHEMA ext TO PUBLIC;
    SELECT connotation_grant('leaver', 'inspect'), connotation_grant('leaver', 'manage', 'own');
    SQL
is(get_tenant_access('leaver', 'restored_thrice'),
    'classify inspect train manage; classify inspect', 'a role has both kinds of grant');
like(run_and_get_error($node, 'DROP ROLE leaver'), qr/^2BP01/, 'a role with access cannot be dropped');
$node->command_ok([ 'pg_dump', '--format=custom', "--file=$dump", 'restored_thrice' ], 'dump with that role');
is(run_as_owner('DROP OWNED BY leaver'), '', 'the owner runs DROP OWNED');
is(get_tenant_access('leaver', 'restored_thrice'), '; ', 'that removes the access');
run_as_owner(q{SELECT connotation_grant('leaver', 'classify', 'default')});
is(get_tenant_access('leaver', 'restored_thrice'), '; classify', 'a new grant does not revive an old one');
run_as_owner(q{SELECT connotation_revoke('leaver', 'classify', 'default')});
is(run_and_get_error($node, 'DROP ROLE leaver'), '', 'the role can be dropped after its last revoke');

run_sql($node, 'CREATE DATABASE missing_role');
$node->command_ok([ 'pg_restore', '--no-privileges', '--exit-on-error', '--dbname=missing_role', $dump ],
    'a dump is restored where a grantee does not exist');

my $catalog_query = 'SELECT sum(xmin::text::bigint) FROM pg_proc';
my $before = run_sql($node, $catalog_query, 'restored_thrice');
run_as_owner('CREATE TEMP TABLE other (); REVOKE ALL ON other FROM manager, reader');
is(run_sql($node, $catalog_query, 'restored_thrice'), $before, 'an unrelated REVOKE updates no function');

run_sql($node, 'SET ROLE owner; DROP EXTENSION connotation CASCADE', 'public_grant');
is(run_sql($node, 'SELECT count(*) FROM pg_event_trigger', 'public_grant'),
    0, 'the owner drops the extension with its event triggers');

done_testing();
