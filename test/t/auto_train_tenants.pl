# After random concurrent writes, rollbacks and partition DDL on a partitioned table with row
# security, each tenant's model has the counts of a new model trained on its rows.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

my @tenants = map { "tenant$_" } 1 .. 3;
my $node = start_node('main', settings => [ 'deadlock_timeout = 20ms', 'client_min_messages = warning' ]);
install_samples($node);
run_sql($node, "CREATE ROLE $_; SELECT connotation_create('$_')") for @tenants;
run_sql($node, <<~'SQL');
    CREATE TABLE tickets (id integer, month integer, tenant text, subject text, body text, label text,
                          prediction text, PRIMARY KEY (id, month, tenant)) PARTITION BY LIST (month);
    CREATE TABLE month1 PARTITION OF tickets FOR VALUES IN (1);
    CREATE TABLE month2 PARTITION OF tickets FOR VALUES IN (2);
    CREATE TABLE other_months PARTITION OF tickets DEFAULT;
    INSERT INTO tickets SELECT id, (ARRAY[1, 2, 5])[1 + id % 5 % 3], 'tenant' || 1 + id % 3,
                               sample_word(id % 5), body, label
      FROM samples WHERE id <= 150;
    ALTER TABLE tickets ENABLE ROW LEVEL SECURITY;
    CREATE POLICY own_rows ON tickets USING (tenant = current_user);
    GRANT SELECT, INSERT, UPDATE, DELETE ON tickets TO PUBLIC;
    SELECT connotation_auto_train('tickets', label_column => 'label', model_column => 'tenant',
                                  body_expression => $$concat_ws('. ', subject, body)$$);
    SELECT connotation_auto_label('tickets', 'body', 'prediction', model_column => 'tenant');

    -- Applies one of the changes that the state of a month's table allows.
    CREATE FUNCTION change_partition(month integer, choice integer) RETURNS void LANGUAGE plpgsql AS $$
    DECLARE
      name text := 'month' || month;
      bounds text := format('FOR VALUES IN (%s)', month);
    BEGIN
      LOCK tickets;
      IF to_regclass(name) IS NULL OR NOT (SELECT relispartition FROM pg_class WHERE oid = to_regclass(name)) THEN
        DELETE FROM other_months o WHERE o.month = change_partition.month;
        IF to_regclass(name) IS NULL THEN
          EXECUTE format('CREATE TABLE %I PARTITION OF tickets %s', name, bounds);
        ELSE
          EXECUTE format('UPDATE %I SET subject = sample_word(%s)', name, choice);
          EXECUTE format('ALTER TABLE tickets ATTACH PARTITION %I %s', name, bounds);
        END IF;
      ELSE
        EXECUTE format(CASE choice % 4 WHEN 0 THEN 'DROP TABLE %I' WHEN 1 THEN 'TRUNCATE %I'
                       ELSE 'ALTER TABLE tickets DETACH PARTITION %I' END, name);
      END IF;
    END
    $$;
    SQL

my @writes = (
    'INSERT INTO tickets SELECT id, :month, current_user, sample_word(:n), sample_text(:n + id), sample_label(:n)
       FROM generate_series(:id, :id + 5) id ON CONFLICT DO NOTHING',
    'INSERT INTO tickets VALUES (:id, :month, current_user, NULL, sample_text(:n), sample_label(:n))
       ON CONFLICT (id, month, tenant) DO UPDATE SET body = excluded.body, label = excluded.label',
    'UPDATE tickets SET subject = sample_word(:n) WHERE id BETWEEN :id AND :id + 3',
    'UPDATE tickets SET label = nullif(sample_label(:n), \'u\') WHERE id BETWEEN :id AND :id + 3',
    'UPDATE tickets SET month = :month, id = nextval(\'moved_ids\') WHERE id BETWEEN :id AND :id + 1',
    'DELETE FROM tickets WHERE id = :id');
run_sql($node, 'CREATE SEQUENCE moved_ids START 1000; GRANT USAGE ON moved_ids TO PUBLIC');
my $any_write =
    "\\set id random(1, 60)\n\\set n random(1, 200)\n\\set month random(1, 4)\n"
  . "\\set write_index random(0, $#writes)\n\\if false\n"
  . join('', map { "\\elif :write_index = $_\n$writes[$_];\n" } keys @writes)
  . "\\endif\n";
my $commit_or_roll_back = "\\if random(1, 5) = 1\nROLLBACK;\n\\else\nCOMMIT;\n\\endif\n";

my $tenant_script = <<~"SCRIPT";
    \\set tenant random(1, 3)
    BEGIN;
    SET LOCAL ROLE tenant:tenant;
    $any_write
    SAVEPOINT s;
    $any_write
    \\if random(1, 3) = 1
      ROLLBACK TO s;
    \\endif
    $commit_or_roll_back
    SCRIPT

# A refresh would hide earlier drift, so only the second run has any.
sub build_maintenance_script {
    my ($refresh_percent) = @_;
    return <<~"SCRIPT";
        \\set month random(1, 4)
        \\set choice random(0, 99)
        BEGIN;
        \\if :choice < $refresh_percent
          SELECT connotation_refresh('tenant' || 1 + :choice % 3);
        \\elif :choice >= 85
          UPDATE tickets SET tenant = 'tenant' || 1 + :choice % 3, id = nextval('moved_ids') WHERE id = :choice - 84;
        \\else
          SELECT change_partition(:month, :choice);
        \\endif
        $commit_or_roll_back
        SCRIPT
}

my $transactions = is_full_size_run() ? 3000 : 60;
for my $refresh_percent (0, 30) {
    my $name = $refresh_percent ? 'with refreshes' : 'without refreshes';
    my $run = start_pgbench(
        $node,
        [ '--client=4', "--transactions=$transactions", '--max-tries=1000' ],
        ($tenant_script) x 4, build_maintenance_script($refresh_percent));
    is(finish_pgbench($run), '', "$name: every transaction succeeds");
    unlike($run->{output}, qr/could not/, "$name: no row is skipped");
    for my $tenant (@tenants) {
        my $query = "SELECT concat_ws('. ', subject, body), label FROM tickets WHERE tenant = '$tenant' AND label IS NOT NULL";
        isnt(run_sql($node, "SELECT count(*) FROM ($query) q"), 0, "$name: $tenant has rows");
        assert_trained_on($node, $tenant, $query, "$name: the counts of $tenant match its rows");
    }
}
is(run_sql($node, 'SELECT DISTINCT status FROM connotation_triggers'), 'ok', 'the triggers are intact');
assert_no_orphan_rows($node, 'no orphan rows');

done_testing();
