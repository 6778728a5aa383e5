# Runs the SQL in the manual, and compares the output that it shows with psql's. Also checks its links,
# and that it covers the whole SQL interface.
# CONTRIBUTING.md describes how a page marks its examples, and how to refresh their output.
use strict;
use warnings FATAL => 'all';

use Connotation;
use File::Basename qw(dirname);
use File::Path qw(make_path);
use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;

my $example_pattern = qr{
    (?<skipped> ^\ *<!--\ not\ run:\ .*\ -->\n+ )?
    ^(?<indent> \ * ) ```sql\n (?<sql> (?s:.*?) ) ^\k<indent>```\n
    (?: \n* ^\k<indent>```output\n (?<expected> (?s:.*?) ) ^\k<indent>```\n )?
}mx;
my $separator = '--- end of example ---';
my $refreshed_directory = "$PostgreSQL::Test::Utils::tmp_check/refreshed";

my $node = start_node('docs', no_extension => 1);

sub parse_examples {
    my ($text) = @_;
    my @examples;
    while ($text =~ /$example_pattern/g) {
        next if $+{skipped};
        push @examples, { %+, start => $-[4], line => 1 + (substr($text, 0, $-[3]) =~ tr/\n//) };
    }
    return @examples;
}

# Returns $output as a page shows it: without trailing padding or psql's input line numbers.
sub normalize_output {
    my ($output) = @_;
    $output =~ s/^psql:<stdin>:\d+: //mg;
    $output =~ s/ +$//mg;
    $output =~ s/\n+\z/\n/;
    return $output;
}

# Runs a page's examples in one session of a new database, and gives each its actual output.
sub run_examples {
    my (@examples) = @_;
    my $script = join '', map { "$_->{sql}\\echo '$separator'\n" } @examples;
    run_sql($node, 'CREATE DATABASE manual');
    run_sql($node, 'CREATE EXTENSION connotation', 'manual')
      unless $script =~ /^CREATE EXTENSION connotation\b/m;

    local $ENV{PGCLIENTENCODING} = 'UTF8';
    IPC::Run::run([ 'psql', '--no-psqlrc', '--quiet', $node->connstr('manual') ],
        '<', \$script, '>&', \my $output,
        IPC::Run::timeout($PostgreSQL::Test::Utils::timeout_default));
    my @outputs = split /^\Q$separator\E\n/m, $output, -1;
    $_->{actual} = normalize_output(shift @outputs // "ERROR:  psql stopped before this example\n")
      for @examples;

    run_sql($node, <<~'SQL');
        DROP DATABASE manual WITH (FORCE);
        SELECT format('DROP ROLE %I', rolname) FROM pg_roles
          WHERE rolname <> current_user AND rolname !~ '^pg_' \gexec
        SQL
}

sub has_error {
    my ($output) = @_;
    return scalar($output =~ /^ *(?:ERROR:|FATAL:|error:|invalid command)/m);
}

# Returns whether $expected may be overwritten with $actual. An example that starts or stops raising
# an error is a test failure, and is never refreshed.
sub can_refresh {
    my ($expected, $actual) = @_;
    return $ENV{CONNOTATION_REFRESH} && ($expected eq '' || has_error($expected) == has_error($actual));
}

sub check_page {
    my ($page) = @_;
    my $text = my $original = slurp_file($page);
    my @examples = parse_examples($text) or return;
    run_examples(@examples);

    # Iterate in reverse, so that rewriting one example does not shift the offsets of the others.
    for (reverse @examples) {
        my ($expected, $actual, $name) = ($_->{expected}, $_->{actual}, "$page:$_->{line}");
        my $indented = $actual =~ s/^(?=.)/$_->{indent}/mgr;
        if (!defined $expected) {
            ok(!has_error($actual), "$name runs") or diag $actual;
        }
        elsif (can_refresh($expected, $actual)) {
            substr($text, $_->{start}, length $expected, $indented);
        }
        else {
            is($indented, $expected, "$name gives the documented output");
        }
    }
    if ($text ne $original) {
        make_path("$refreshed_directory/docs");
        append_to_file("$refreshed_directory/$page", $text);
    }
    return @examples;
}

sub read_without_code_blocks {
    my ($page) = @_;
    return slurp_file($page) =~ s/^ *```.*?^ *```//msgr;
}

sub has_anchor {
    my ($page, $anchor) = @_;
    my @headings = read_without_code_blocks($page) =~ /^#+ (.*)/mg;
    return scalar grep { lc(s/[^\w -]//gr =~ tr/ /-/r) eq $anchor } @headings;
}

# Returns the relative links of $page whose file or heading does not exist.
sub find_broken_links {
    my ($page) = @_;
    my $prose = read_without_code_blocks($page) =~ s/`[^`\n]*`//gr;
    return grep {
        my ($path, $anchor) = split /#/;
        my $target = $path eq '' ? $page : dirname($page) . "/$path";
        !-e $target || (defined $anchor && !has_anchor($target, $anchor));
    } $prose =~ /\]\((?!https?:)([^)\s]+)\)/g;
}

my ($quick_start) = check_page('README.md');
like($quick_start->{actual}, qr/^ \+\n\(1 row\)\n\z/m, 'the quick start predicts +');

my $demo = { sql => slurp_file('scripts/demo.sql') };
run_examples($demo);
ok(!has_error($demo->{actual}), 'the demo runs') or diag $demo->{actual};
like($demo->{actual}, qr/Terrible quality\. +\| - /, "the demo's table labels a complaint");

my %examples = map { $_ => [ check_page($_) ] } glob 'docs/*.md';

my @accuracy = map { $_->{actual} =~ /^ accuracy\n-+\n +(\S+)$/m } @{ $examples{'docs/tutorial.md'} };
cmp_ok($accuracy[$_], '>', $accuracy[ $_ - 1 ], 'a step of the tutorial raises the accuracy') for 1, 2;

run_sql($node, 'CREATE EXTENSION connotation');
run_sql($node, <<~'SQL');
    CREATE VIEW public_objects AS
      SELECT name, members, optional_arguments
      FROM (SELECT tableoid, oid, proname, proargnames, proargnames[pronargs - pronargdefaults + 1:pronargs]
            FROM pg_proc
            UNION ALL
            SELECT tableoid, oid, relname, ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid), '{}'
            FROM pg_class c WHERE relkind = 'v') AS o (classid, objid, name, members, optional_arguments)
        JOIN pg_depend USING (classid, objid)
      WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'connotation')
        AND coalesce(obj_description(objid, classid::regclass::name), '') NOT LIKE 'Internal:%'
    SQL

sub select_values {
    my ($query) = @_;
    return split /\n/, run_sql($node, $query);
}

my %section = slurp_file('docs/reference.md') =~ /^### (connotation_\w+)\n(.*?)(?=^##|\z)/msg;
is_deeply(
    [ sort keys %section ],
    [ select_values('SELECT DISTINCT name FROM public_objects ORDER BY name') ],
    'the reference has each public function and view');
for my $name (sort keys %section) {
    ok(scalar(grep { $_->{sql} =~ /\b$name\b/ } parse_examples($section{$name})),
        "$name has an example that is run");
}

# A section may refer to another function for its result columns.
my @undocumented = grep {
    my ($name, $member) = split /\|/;
    my $text = $section{$name} // '';
    $text .= $section{$1} if $text =~ /the\s+row\s+of\s+`(\w+)`/i;
    $text !~ /\b$member\b/;
} select_values('SELECT DISTINCT name, unnest(members) FROM public_objects');
is_deeply(\@undocumented, [], 'the reference names each argument and column');

my $all_sql = join '', map { $_->{sql} } map { @$_ } values %examples;
is_deeply(
    [
        grep { $all_sql !~ /\b$_ =>/ }
          select_values('SELECT DISTINCT unnest(optional_arguments) FROM public_objects')
    ],
    [],
    'each optional argument has an example that is run');

my @settings = select_values(<<~'SQL');
    LOAD 'connotation';
    SELECT name FROM pg_settings WHERE name LIKE 'connotation.%'
    SQL
ok(@settings > 0, 'the settings are listed');
like($all_sql, qr/^SET \Q$_\E\b/m, "$_ has an example that is run") for @settings;

is_deeply([ find_broken_links($_) ], [], "$_ has no broken link") for glob '*.md data/*.md docs/*.md';

for my $script (qw(demo fuzz lint make-fixtures package test with-server)) {
    my ($help) = run_command([ "scripts/$script", '--help' ]);
    like($help, qr/\AUsage: scripts\/$script\b(?!.*shellcheck source)/s, "$script prints its usage");
}

done_testing();
