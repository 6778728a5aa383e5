# The metrics of a multi-label model equal those that scikit-learn computes from its predictions.
use strict;
use warnings FATAL => 'all';

use Connotation;
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

# Debian installs its Python packages for this interpreter.
my $python = '/usr/bin/python3';
plan skip_all => 'needs scikit-learn' unless -x $python && run_log([ $python, '-c', 'import sklearn' ]);

# The test rows include texts without a label, one without a known word, and a label that the model
# lacks. The model has a label that no row has.
my $node = start_node('main');
run_sql($node, <<~'SQL');
    SELECT setseed(0.25);
    CREATE TABLE texts AS
      SELECT id, string_agg('w' || floor(class * 6 + 14 * random()), ' ') AS body,
             array_remove(array_agg(DISTINCT ('{a,b,c,d,e}'::text[])[class]), NULL) AS labels
      FROM (SELECT id, class FROM generate_series(1, 600) id, generate_series(0, 5) class
            WHERE class = 0 OR random() < 0.5 / class) classes, generate_series(1, 2)
      GROUP BY id;
    INSERT INTO texts VALUES (601, '?', '{a}'), (602, 'w8 w9', '{a,unknown}');
    SELECT connotation_create('m', '{a,b,c,d,e,unused}', multi_label => true);
    SQL
my $training_query = q{'SELECT body, labels FROM texts WHERE id <= 300'};
my $test_query = q{'SELECT body, labels FROM texts WHERE id > 300'};

for my $function (qw(connotation_train_from connotation_fit)) {
    run_sql($node, "SELECT $function($training_query, 'm')");
    my $predictions = run_sql($node, <<~'SQL');
        SELECT json_agg(json_build_array(labels, coalesce(connotation_classify_multi(body, 'm'), '{}')))
        FROM texts WHERE id > 300
        SQL
    IPC::Run::run([ $python, 'test/lib/compute_scikit_metrics.py' ], \$predictions, \my $expected)
      or die "compute_scikit_metrics.py failed: $?";
    my $metrics = run_sql($node, <<~"SQL");
        SET client_min_messages = error;
        SELECT texts, micro_f1::numeric(10, 9), macro_f1::numeric(10, 9), exact_match::numeric(10, 9)
        FROM connotation_evaluate_multi($test_query, 'm');
        SELECT label, texts, precision::numeric(10, 9), recall::numeric(10, 9), f1::numeric(10, 9)
        FROM connotation_report($test_query, 'm') ORDER BY label;
        SQL
    note $metrics;
    is("$metrics\n", $expected, "the metrics after $function equal scikit-learn's");
}

done_testing();
