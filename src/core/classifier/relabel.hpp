// Applies a LabelMapping to the settings, the counts and the fit of a model.
#pragma once

#include <optional>

#include "core/classifier/settings.hpp"
#include "core/format/entry_stream.hpp"
#include "core/format/totals.hpp"
#include "core/model/label_mapping.hpp"

namespace connotation {

// A label's threshold follows a rename. A merged label keeps only that of its unchanged member.
Settings relabel_settings(const Settings& settings, const LabelMapping& mapping);

// Throws if merging cannot give exact counts: a multi-label model does not record how many texts
// had both of two labels. `totals` are the model's.
void check_can_merge_labels(const Settings& settings, const Totals& totals,
                            const LabelMapping& mapping);

// Returns the map for the fitted weights, in which no labels are merged. Returns std::nullopt if a
// trained label is dropped or merged with another, because the fit then no longer matches the
// counts. `totals` are the model's.
std::optional<LabelIdMap> make_fit_id_map(const Totals& totals, const LabelIdMap& new_ids);

// These sum the values of merged labels, and omit those of dropped ones. `new_ids` must outlive the
// stream, which omits the entries that have nothing left.
Totals relabel_totals(const Settings& settings, const Totals& totals, const LabelIdMap& new_ids);
EntryStreamPtr relabel_entries(EntryStreamPtr entries, const LabelIdMap& new_ids);

}  // namespace connotation
