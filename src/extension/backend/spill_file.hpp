// Sorted runs of counts in temporary files.
//
// The files of a leader and its parallel workers are in one FileSet, so a process can pass a run to
// another by name. A run deletes its file when it is destroyed. No file stays open between calls,
// so that is safe during an abort.
#pragma once

#include <memory>
#include <string>

#include "core/format/codec.hpp"
#include "core/training/bulk_counter.hpp"

namespace connotation::backend {

// Spills to files beyond connotation.train_memory.
SpillPolicy make_spill_policy();

// Appends a reference to `run`, which must come from that policy, and leaves its file in place.
void transfer_spilled_run(std::unique_ptr<SpilledRun> run, std::string& out);

// Takes over the file that transfer_spilled_run() referred to.
std::unique_ptr<SpilledRun> receive_spilled_run(ByteReader& reader);

// Makes the end of the transaction delete the files that were transferred but never received. A
// leader should call this before its workers start, in case of an error.
void schedule_spill_cleanup();

void register_spill_cleanup_callback();

}  // namespace connotation::backend
