# Input over a limit is rejected cheaply. Below the limits, time and memory are linear in the input
# size, and running out of memory is an ordinary error.
use strict;
use warnings FATAL => 'all';

use Connotation;
use List::Util 'max';
use MeasuredSession;
use Test::More;

plan skip_all => 'needs Linux and prlimit' unless MeasuredSession::is_supported();

local $ENV{PGCLIENTENCODING} = 'UTF8';
my $node = start_node('main', settings => ['shared_buffers = 1MB']);
install_samples($node);
run_sql($node, <<~'SQL');
    SELECT connotation_train_from('SELECT body, label FROM samples');
    CREATE TABLE oversized AS
      SELECT repeat(repeat('word ', 200), 70000) AS body, repeat('x', 1000000) AS name,
             ARRAY(SELECT 'label ' || generate_series(1, 100000)) AS labels;
    CREATE TABLE texts (shape text, scale integer, body text);
    ALTER TABLE texts ALTER body SET STORAGE EXTERNAL;
    SQL

my $session = MeasuredSession->new($node);
$session->set_memory_limit(32);
for my $call (
    'classify(body)', "probability(body, '+')", 'explain(body)', 'tokens(body)', 'lookup(body)',
    "train(body, '+')", "untrain(body, '+')",
    (map { "$_('SELECT body, 0 FROM oversized')" } qw(train_from fit evaluate cross_validate)),
    "create('m', labels)", "alter('default', add_labels => labels)",
    "create('m', ARRAY['a', name])", 'create(name)')
{
    my $cost = $session->measure_resources(
        sub { $session->run_and_get_sqlstate("SELECT connotation_$call FROM oversized") });
    is($cost->{result}, '54000', "$call: rejected within 32 MB");
    cmp_ok($cost->{seconds}, '<', 1, "$call: rejected within 1 s");
}
$session->quit;

# Each shape is a query for a text of about $1 bytes. Letters are pseudorandom where repetition
# would make the input cheap.
sub build_random_letters_query {
    my ($first, $count, $bytes) = @_;
    return "SELECT string_agg(chr($first + abs(hashint4(i) % $count)), '')"
      . " FROM generate_series(1, \$1 / $bytes) i";
}
my %shapes = (
    'ordinary text'    => q{SELECT string_agg(sample_text(i), ', not ') FROM generate_series(1, $1 / 42) i},
    'all new words'    => q{SELECT string_agg(sample_word(i), ' ') FROM generate_series(1, $1 / 8) i},
    'one long word' => q{SELECT repeat('abcdé', $1 / 6)},
    'unbroken Chinese' => build_random_letters_query(0x4e00, 3000, 3),
    'unbroken Thai'    => build_random_letters_query(0xe01,  46,   3),
    'combining marks'  => q{SELECT 'a' || repeat(U&'\0301\0316', $1 / 4)});
my $base_bytes = is_full_size_run() ? 6e6 : 2e5;
for my $shape (sort keys %shapes) {
    run_sql($node, "INSERT INTO texts SELECT '$shape', $_, ("
        . $shapes{$shape} =~ s/\$1/$_ * $base_bytes/r . ')')
      for 1, 10;
}

sub measure_call {
    my ($call, $shape, $scale) = @_;
    my $new_session = MeasuredSession->new($node);
    $new_session->query("SELECT connotation_create('scratch')");
    my $cost = $new_session->measure_resources(
        sub { $new_session->query("SELECT connotation_$call FROM texts WHERE (shape, scale) = ('$shape', $scale)") });
    $new_session->query("SELECT connotation_drop('scratch')");
    $new_session->quit;
    return $cost;
}

# A text 10 times as long may take 40 times as long; a quadratic algorithm would take 100 times.
for my $shape (sort keys %shapes) {
    for my $call ('classify(body)', "train(body, '+', 'scratch')") {
        my ($base_cost, $scaled_cost) = map { measure_call($call, $shape, $_) } 1, 10;
        note sprintf '%s, %s: %.3f s and %.0f MB, then %.3f s and %.0f MB', $shape, $call,
          map { @$_{qw(seconds megabytes)} } $base_cost, $scaled_cost;
        cmp_ok($scaled_cost->{seconds},   '<', 40 * max($base_cost->{seconds},   0.005),
            "$shape, $call: time");
        cmp_ok($scaled_cost->{megabytes}, '<', 20 * max($base_cost->{megabytes}, 1),
                "$shape, $call: memory");
    }
}

# Each memory limit makes a different allocation fail: in PostgreSQL, ICU, C++ or the commit.
my $score_query = "SELECT sum(connotation_probability(body, '+')) FROM samples";
$session = MeasuredSession->new($node);
$session->query("SELECT connotation_create('scratch')");
my ($expected, $trained_count, %outcomes) = ($session->query($score_query), 0);
for my $megabytes (1, 2, 4, 8, 16, 32) {
    for my $shape ('all new words', 'unbroken Chinese') {
        my $from = "FROM texts WHERE (shape, scale) = ('$shape', 10)";
        $session->set_memory_limit($megabytes);
        my @sqlstates = map { $session->run_and_get_sqlstate("SELECT connotation_$_ $from") }
          'classify(body)', "train(body, '+', 'scratch')";
        $session->set_memory_limit;
        $outcomes{$_}++ for @sqlstates;
        $trained_count++ if $sqlstates[1] eq '';
    }
}
delete $outcomes{''};
is_deeply([ keys %outcomes ], ['53200'], 'out of memory gives SQLSTATE 53200');
is($session->query($score_query), $expected, 'the session gives the same predictions as before');
is($session->query("SELECT texts FROM connotation_models WHERE model = 'scratch'"),
    $trained_count, 'failed training added no texts');
$session->quit;
assert_no_orphan_rows($node, 'no orphan rows');

done_testing();
