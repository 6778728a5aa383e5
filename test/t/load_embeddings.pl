# The command connotation-load-embeddings, on tiny files. It never reaches the network.
use strict;
use warnings FATAL => 'all';

use Connotation;
use File::Path qw(make_path);
use IO::Compress::Gzip qw(gzip);
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $python = $ENV{CONNOTATION_PYTHON} // 'python3';
my $directory = PostgreSQL::Test::Utils::tempdir;
my $node = start_node('main');
my $loader = $node->config_data('--bindir') . '/connotation-load-embeddings';
local @ENV{qw(HF_HUB_OFFLINE HF_HUB_CACHE HF_HOME)} = (1, "$directory/hub", "$directory/home");

# Runs the loader, with the options of Python itself in $python_options. Returns its output.
sub run_loader {
    my ($arguments, $python_options) = @_;
    IPC::Run::run(
        [   $python, @{ $python_options // [] }, $loader, '-h', $node->host, '-p', $node->port,
            '-d', 'postgres', @$arguments
        ],
        '>&', \my $output);
    return $output;
}

sub write_file {
    my ($name, $content) = @_;
    append_to_file("$directory/$name", $content);
    return "$directory/$name";
}

sub get_set_digest {
    my ($name) = @_;
    return run_sql($node, <<~"SQL");
        SELECT md5(string_agg(data, '' ORDER BY page)) FROM connotation_vectors WHERE name = '$name'
        SQL
}

run_sql($node, <<~'SQL');
    SELECT connotation_load_embeddings(
      $$VALUES ('good', '{1,0}'::real[]), ('bad', '{-2,0}'), ('##ish', '{0,4}')$$, 'expected')
    SQL
my $expected_digest = get_set_digest('expected');

sub assert_loads_expected_set {
    my ($test_name, @arguments) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    like(run_loader(\@arguments), qr{3/3 .*^Loaded 3 tokens}ms, "$test_name: progress and summary");
    is(get_set_digest('default'), $expected_digest, "$test_name: stored vectors");
    run_sql($node, "SELECT connotation_drop_embeddings('default')");
    return;
}

for my $variant (qw(wordpiece unigram byte_level quantized)) {
    system_or_bail($python, 'test/lib/write_model2vec.py', "$directory/$variant", $variant);
    assert_loads_expected_set($variant, "$directory/$variant");
}

# The default source is read from the hub client's cache.
my $repository = 'hub/models--minishlab--potion-base-8M';
my $revision = '0' x 40;
system_or_bail($python, 'test/lib/write_model2vec.py', "$directory/$repository/snapshots/$revision",
    'wordpiece');
make_path("$directory/$repository/refs");
write_file("$repository/refs/main", $revision);
assert_loads_expected_set('hub');

my $vectors = "good 1 0\nbad -2 0\n##ish 0 4\n";
my $glove = write_file('glove.txt', $vectors);
gzip(\"3 2\n$vectors", "$directory/fasttext.vec.gz") or BAIL_OUT('gzip failed');
assert_loads_expected_set('GloVe', $glove);
assert_loads_expected_set('gzipped fastText', "$directory/fasttext.vec.gz");
assert_loads_expected_set('byte-order mark, CRLF, blank lines and a phrase',
    write_file('untidy.vec', "\xef\xbb\xbf3 2\r\ngood 1  0 \r\n\r\n. . . 1 1\r\nbad\t-2 0\r\n##ish 0 4"));
assert_loads_expected_set('--max-tokens', '--max-tokens=3', write_file('long.vec', "${vectors}x y z\n"));

run_loader([ '--name', q{it's 100%s}, $glove ]);
is(get_set_digest(q{it''s 100%s}), $expected_digest, 'the name is not interpreted');

for my $case (
    [ write_file('ragged.vec', "a 1 2\nb 1 2 3\n"), 'line 2: vector of token "b" has 3 dimensions, not 2' ],
    [ write_file('word.vec', "a 1 2\nb 1 x\n"), 'line 2: vector of token "b" is invalid' ],
    [ write_file('nan.vec', "a 1 2\nb 1 nan\n"), 'vector of token "b" has the component NaN' ],
    [ write_file('repeated.vec', "a 1 2\na 1 3\n"), 'token "a" is repeated' ],
    [ write_file('binary.vec', "\xba\x16\x4f\x2f"), 'as UTF-8 text' ],
    [ write_file('empty.vec', ''), 'no tokens' ],
    [ 'data/missing.vec', 'is not a file, a directory or a hub model' ],
    [ 'nobody/missing', 'cannot download tokenizer.json of nobody/missing' ],
    [ $directory, 'it has no tokenizer.json' ])
{
    my ($source, $message) = @$case;
    like(run_loader([$source]), qr/connotation-load-embeddings: error: .*\Q$message/, $message);
}
is(get_set_digest('default'), '', 'a failed load stores nothing');
like(run_loader([$glove], ['-S']), qr/psycopg2 is missing.*pip install/s, 'a missing package is named');

run_sql($node, 'CREATE DATABASE latin TEMPLATE template0 ENCODING LATIN1');
my @latin_arguments = ('-d', 'dbname=latin', write_file('scripts.vec', "caf\xc3\xa9 1\n\xe5\xa5\xbd 2\n"));
like(run_loader(\@latin_arguments), qr/run CREATE EXTENSION connotation in database "latin"/,
    'a missing extension is named');
run_sql($node, 'CREATE SCHEMA "Odd%"; CREATE EXTENSION connotation SCHEMA "Odd%"', 'latin');
like(run_loader(\@latin_arguments), qr/^Loaded 1 token/m, 'a token outside the encoding is skipped');

done_testing();
