# Each allocation of a statement fails in turn. The statement must fail with SQLSTATE 53200 or give
# the correct result, and the next statement of the same connection must give the correct result.
use strict;
use warnings FATAL => 'all';

use Config;
use Connotation;
use PostgreSQL::Test::Utils;
use Test::More;

plan skip_all => 'needs glibc' unless $Config{gnulibc_version};

my $shim = PostgreSQL::Test::Utils::tempdir() . '/allocation_failure.so';
plan skip_all => 'needs a C compiler' unless run_log([qw(cc --version)]);
system_or_bail(qw(cc -shared -fPIC test/lib/allocation_failure.c -o), $shim);

my $node = start_node('main', settings => [ 'jit = off', 'autovacuum = off', 'fsync = off' ]);
{
    local $ENV{LD_PRELOAD} = $shim;
    $node->restart;
}
install_samples($node);

# "large" has too many features to be loaded on first use.
run_sql($node, <<~'SQL');
    SELECT connotation_create('small'), connotation_create('large');
    SELECT connotation_train_from('SELECT body, label FROM samples WHERE id <= 8', 'small'),
           connotation_train_from('SELECT body, label FROM samples WHERE id <= 400', 'large');
    SELECT connotation_train('服务很好', '+', model) FROM unnest('{small,large}'::text[]) model;
    CREATE TABLE exports AS SELECT connotation_export('small') AS small;
    SQL

# Runs an iteration for each allocation of a transaction, and compares it with one that has no
# failure. test/lib/allocation_failure.c explains the geqo parameters. %step holds psql input:
#   setup       starts each iteration
#   statements  the transaction, a list; repeated if it fails
#   check       ends each iteration
sub assert_recovers {
    my ($test_name, %step) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my $transaction     = join ' \; ', @{ $step{statements} };
    my $build_iteration = sub {
        my ($allocation_number) = @_;
        return <<~"SQL";
            $step{setup}
            \\set SHOW_ALL_RESULTS off
            SET geqo_pool_size = 0;
            SELECT set_config('geqo_generations', '$allocation_number', true) \\; $transaction;
            \\set first_sqlstate :SQLSTATE
            \\if :ERROR
              \\echo retry
              $transaction;
            \\endif
            $step{check};
            SELECT 'iteration', $allocation_number, :'first_sqlstate', current_setting('geqo_pool_size') <> '0';
            SQL
    };

    my $batch_size = 50;
    my ($expected, $is_done, @failures, %sqlstate_counts);
    for (my $first = 0; !$is_done && !@failures; $first += $batch_size) {
        my ($status, $output, $errors) = $node->psql(
            'postgres',
            join('', map { $build_iteration->($_) } $first .. $first + $batch_size - 1),
            on_error_stop => 0);
        my $iteration_count = 0;
        while ($output =~ /(.*?)^iteration\|(\d+)\|(\w+)\|([tf])$ \n?/gmsx) {
            my ($actual, $allocation_number, $sqlstate, $has_injected) = ($1, $2, $3, $4 eq 't');
            $iteration_count++;
            $actual =~ s/.*^retry$//ms;    # a result may precede a failed commit
            $actual =~ s/\A\n+|\n+\z//g;
            $expected //= $actual;
            $is_done ||= $allocation_number > 0 && !$has_injected;
            $sqlstate_counts{$sqlstate}++ if $has_injected;
            push @failures, "allocation $allocation_number: SQLSTATE $sqlstate, then\n$actual"
              if $actual ne $expected || $sqlstate !~ /^(?:00000|53200)$/;
        }
        push @failures, $errors if $status != 0 || $iteration_count != $batch_size;
        push @failures, $errors =~ /^.*(?:WARNING|ERROR): (?! out of memory).*/gm;
    }
    note "$test_name: ", explain \%sqlstate_counts;
    cmp_ok($sqlstate_counts{53200} // 0, '>', 10, "$test_name: failures are injected");
    is(join("\n", @failures), '', "$test_name: every result is correct") or diag "expected:\n$expected";
}

sub build_predict_query {
    my ($model) = @_;
    return "SELECT * FROM connotation_predict('not superb, but wc wcb très awful', '$model')";
}

for my $model (qw(small large)) {
    assert_recovers(
        "first classify with the $model model",
        setup      => "\\connect\nLOAD 'connotation';",
        statements => [ "SELECT connotation_classify('not superb, but wc wcb très awful', '$model', 0)" ],
        check      => build_predict_query($model));
}

my $restore_small = <<~'SQL';
    SELECT FROM exports, connotation_import(small, 'small', 'replace');
    SELECT FROM connotation_classify('superb', 'small');
    SQL
my $check_small = build_predict_query('small') . <<~'SQL';
    ; SELECT md5(connotation_export('small')), (SELECT count(*) FROM connotation_pending)
    SQL

assert_recovers(
    'train, classify and commit',
    setup      => $restore_small,
    statements => [ "SELECT connotation_train('très superb 服务很差', '-', 'small')", build_predict_query('small') ],
    check      => $check_small);

assert_recovers(
    'train_from',
    setup      => $restore_small,
    statements => [q{SELECT connotation_train_from($$VALUES ('très superb', '-')$$, 'small')}],
    check      => $check_small);

assert_recovers(
    'untrain',
    setup      => $restore_small,
    statements => ["SELECT connotation_untrain('服务很好', '+', 'small')"],
    check      => $check_small);

# A real limit, under which ICU cannot load its dictionaries.
SKIP: {
    skip 'needs prlimit', 4 unless run_log([qw(prlimit --version)]);
    for my $sample ([ '服务很好', '{服务,很好}' ], [ 'อาหารอร่อยมาก', '{อาหาร,อร่อย,มาก}' ]) {
        my ($text, $expected) = @$sample;
        my $session = $node->background_psql('postgres', on_error_stop => 0);
        my $pid     = $session->query_safe(<<~'SQL');
            \set VERBOSITY sqlstate
            SELECT pg_backend_pid() FROM connotation_tokens(U&'e\0301 1\20E3')
            SQL
        my ($kilobytes) = slurp_file("/proc/$pid/status") =~ /^VmSize:\s+(\d+) kB/m;
        system_or_bail('prlimit', "--pid=$pid", '--as=' . $kilobytes * 1024 . ':');
        my $limited = $session->query("SELECT connotation_tokens('$text')") . $session->{stderr};
        $session->{stderr} = '';
        system_or_bail('prlimit', "--pid=$pid", '--as=unlimited:');
        like($limited, qr/^\Q$expected\E$|ERROR:  53200/, 'an address space limit gives no wrong tokens');
        is($session->query_safe("SELECT connotation_tokens('$text')"),
            $expected, 'the tokens are correct after the limit is removed');
        $session->quit;
    }
}

done_testing();
