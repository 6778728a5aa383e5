# Opens the dumps and exports that scripts/make-fixtures made with each released version.
use strict;
use warnings FATAL => 'all';

use Connotation;
use PostgreSQL::Test::Utils;
use Test::More;

my $node = start_node('fixtures', no_extension => 1);
run_sql($node, slurp_file('test/fixtures/roles.sql'));

sub recreate_database {
    my ($statements) = @_;
    run_sql($node, 'DROP DATABASE IF EXISTS opened; CREATE DATABASE opened');
    run_sql($node, $statements, 'opened');
}

# Asserts that each test/fixtures/NAME.sql has the output that $directory records, if it records any.
sub assert_recorded_output {
    my ($directory, $source, @names) = @_;
    for my $name (grep { -f "$directory/$_.txt" } @names) {
        is(run_sql($node, slurp_file("test/fixtures/$name.sql"), 'opened') . "\n",
            slurp_file("$directory/$name.txt"), "$name.sql on the $source");
    }
}

sub check_tenant_model {
    is(run_sql($node, <<~'SQL', 'opened'), "{delivery}\n7\n7\nwords\n0", 'the tenant triggers and a refresh work');
        BEGIN;
        SET LOCAL ROLE desk;
        INSERT INTO tickets VALUES ('acme', 'Parcel', 'Late again', '{delivery}', '{billing}') RETURNING predicted;
        SELECT texts FROM connotation_models WHERE model = 'acme';
        SELECT connotation_refresh('acme');
        SELECT embeddings FROM connotation_models WHERE model = 'acme';
        DELETE FROM tickets;
        SELECT count(*) FROM connotation_counts WHERE model = 'acme';
        ROLLBACK;
        SQL
    like(run_sql($node, q{SELECT connotation_classify_multi('receipt', 'acme', 0)}, 'opened'),
        qr/^\{billing,/, 'a word that only the embeddings have is classified');
    is(run_sql($node, q{SELECT connotation_classify('not awful', 'mood', 0)}, 'opened'),
        'glad', 'a renamed label is still the positive one');
    like(run_and_get_error($node, q{SET ROLE acme; SELECT connotation_train('a', 'glad', 'mood')}, 'opened'),
        qr/^42501/, 'a grant on one model covers no other');
}

sub check_dump {
    my ($directory) = @_;
    my $is_first_release = $directory =~ m{/0\.1\.0$};
    recreate_database('');
    my (undef, undef, $errors) = $node->psql('opened', slurp_file("$directory/dump.sql"), on_error_stop => 0);
    $errors =~ s/^.*function public\.connotation_auto_label\(.*\) does not exist\n?//m if $is_first_release;
    is($errors, '', 'only a GRANT on a function that has gained arguments may fail');
    assert_recorded_output($directory, 'dump', qw(contents options objects));
    check_tenant_model() unless $is_first_release;
    is(run_sql($node, <<~'SQL', 'opened'), '-', 'its auto-label trigger and its grant work');
        BEGIN;
        CREATE ROLE guest;
        INSERT INTO inbox VALUES ('Awful, just awful');
        GRANT SELECT ON inbox TO guest;
        SET ROLE guest;
        SELECT label FROM inbox WHERE label = connotation_classify(body, 'bayes');
        ROLLBACK;
        SQL

    # The counts reach zero only if each text still has the features that it had in that version.
    is(run_sql($node, <<~'SQL', 'opened'), '0', 'its texts can be untrained, also by its trigger');
        SELECT FROM reviews, connotation_untrain(body, label, 'bayes');
        DELETE FROM reviews;
        SELECT count(*) FROM connotation_counts WHERE model IN ('bayes', 'graham');
        SQL
}

# As in a data-only restore, the triggers exist before the rows arrive.
sub check_dump_with_triggers_first {
    my ($directory) = @_;
    my $dump = slurp_file("$directory/dump.sql");
    my $triggers = join '', $dump =~ /^CREATE TRIGGER .*\n/mg;
    $dump =~ s/^CREATE TRIGGER .*\n//mg;
    $dump =~ s/^COPY /${triggers}COPY /m;
    recreate_database('');
    $node->psql('opened', $dump, on_error_stop => 0, stderr => \my $errors);
    like($errors, qr/restored rows of table "public\.reviews" are not trained on/, 'the rows are skipped');
    assert_recorded_output($directory, 'dump with the triggers first', 'contents');
}

sub read_export_literal {
    my ($directory, $model) = @_;
    return sprintf q{'\x%s'::bytea}, unpack 'H*', slurp_file("$directory/$model.export");
}

sub check_exports {
    my ($directory) = @_;
    my @models = map { m{([^/]+)\.export$} } glob "$directory/*.export";
    recreate_database(join '', 'CREATE EXTENSION connotation;',
        map { sprintf q{SELECT connotation_import(%s, '%s');}, read_export_literal($directory, $_), $_ }
          @models);
    assert_recorded_output($directory, 'exports', qw(contents options));
}

sub check_unknown_format {
    my ($directory) = @_;
    my $expected_error = qr/^0A000: .*format.* 99\b/;
    my $version_byte = length "connotation\n";
    my $data = read_export_literal($directory, 'graham');
    like(run_and_get_error($node, "SELECT connotation_import(set_byte($data, $version_byte, 99))", 'opened'),
        $expected_error, 'an export of an unknown format is rejected');
    run_sql($node, 'UPDATE connotation_segments SET format = 99', 'opened');
    like(run_and_get_error($node, q{SELECT connotation_classify('lovely', 'graham')}, 'opened'),
        $expected_error, 'a stored model of an unknown format is rejected');
}

my @directories = grep { -d } glob 'test/fixtures/*';
ok(scalar @directories, 'there are fixtures');
for my $directory (@directories) {
    subtest $directory => sub {
        check_dump($directory);
        check_dump_with_triggers_first($directory);
        check_exports($directory);
        check_unknown_format($directory);
    };
}

done_testing();
