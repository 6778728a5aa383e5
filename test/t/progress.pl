# connotation.progress_interval controls the notices of a long call.
use strict;
use warnings FATAL => 'all';

use Connotation;
use Test::More;

my $node = start_node('main');

# Returns the notices of a fit whose query has 100 rows, and takes at least 20 ms.
sub get_fit_notices {
    my ($interval) = @_;
    my (undef, undef, $notices) = $node->psql('postgres', <<~"SQL", on_error_die => 1);
        SET connotation.progress_interval = '$interval';
        SELECT connotation_fit(
          \$\$SELECT 'text ' || n, (ARRAY['+', '-'])[n % 2 + 1] FROM pg_sleep(0.02), generate_series(1, 100) n\$\$);
        SQL
    return $notices;
}

like(get_fit_notices('1ms'), qr/NOTICE:  100 texts read/, 'a call that exceeds the interval reports its progress');
is(get_fit_notices($_), '', "an interval of $_ gives no notice") for '0', '1h';

done_testing();
