# A psql session that measures the memory and CPU time of its backend through Linux's /proc.
package MeasuredSession;

use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Utils;

sub is_supported {
    return -r '/proc/self/schedstat' && -w '/proc/self/clear_refs' && run_log([qw(prlimit --version)]);
}

# Connects to $node. Loads the library and its Unicode tables, so that measurements exclude them.
sub new {
    my ($class, $node) = @_;
    my $psql = $node->background_psql('postgres', on_error_stop => 0);
    $psql->set_query_timer_restart;
    my $self = bless { psql => $psql }, $class;
    $self->{pid} = $self->query(<<~'SQL');
        \set VERBOSITY sqlstate
        SET jit = off;
        SET max_parallel_workers_per_gather = 0;
        SET client_min_messages = error;
        SELECT pg_backend_pid() FROM connotation_tokens('é 很好 สวัสดี');
        SQL
    return $self;
}

# Runs $statements and returns their output. Dies on an error.
sub query {
    my ($self, $statements) = @_;
    return $self->{psql}->query_safe($statements);
}

# Runs $statements and returns the first error's SQLSTATE, or '' if there is no error.
sub run_and_get_sqlstate {
    my ($self, $statements) = @_;
    $self->{psql}->query($statements);
    my ($sqlstate) = $self->{psql}{stderr} =~ /(?:ERROR|FATAL):  (\w+)/;
    $self->{psql}{stderr} = '';
    return $sqlstate // '';
}

sub quit {
    my ($self) = @_;
    $self->{psql}->quit;
}

# Returns $field of /proc/PID/status, such as VmRSS, in megabytes.
sub get_memory_megabytes {
    my ($self, $field) = @_;
    my ($kilobytes) = slurp_file("/proc/$self->{pid}/status") =~ /^$field:\s+(\d+) kB/m;
    return $kilobytes / 1024;
}

sub get_cpu_seconds {
    my ($self) = @_;
    return (split ' ', slurp_file("/proc/$self->{pid}/schedstat"))[0] / 1e9;
}

# Calls $code. Returns its result, the backend's CPU seconds, and its peak RSS increase in
# megabytes.
sub measure_resources {
    my ($self, $code) = @_;
    append_to_file("/proc/$self->{pid}/clear_refs", '5');    # resets the peak
    my ($seconds, $megabytes) = ($self->get_cpu_seconds, $self->get_memory_megabytes('VmRSS'));
    my $result = $code->();
    return {
        result    => $result,
        seconds   => $self->get_cpu_seconds - $seconds,
        megabytes => $self->get_memory_megabytes('VmHWM') - $megabytes
    };
}

# Limits the backend's data segment to its current size plus $megabytes. Removes the limit if
# $megabytes is omitted.
sub set_memory_limit {
    my ($self, $megabytes) = @_;
    my $limit = $megabytes ? int(($self->get_memory_megabytes('VmData') + $megabytes) * 2**20) : 'unlimited';
    system_or_bail('prlimit', "--pid=$self->{pid}", "--data=$limit:");
}

1;
