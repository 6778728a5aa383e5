#include "core/classifier/relabel.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/common/error.hpp"
#include "core/common/message_format.hpp"
#include "core/common/ranges.hpp"
#include "core/methods/bayes/weight_calculator.hpp"
#include "core/methods/multi_label/fit_parameters.hpp"

namespace connotation {
namespace {

std::size_t count_new_labels(const LabelIdMap& new_ids) {
  const std::optional<LabelId> last_id = *std::max_element(new_ids.begin(), new_ids.end());
  return last_id ? *last_id + 1 : 0;
}

// Returns two trained labels that `new_ids` merges.
std::optional<std::pair<LabelId, LabelId>> find_merged_trained_labels(const Totals& totals,
                                                                      const LabelIdMap& new_ids) {
  LabelIdMap old_ids(new_ids.size());
  for (LabelId label = 0; label < new_ids.size(); ++label) {
    if (const std::optional<LabelId> new_id = new_ids[label]; new_id && totals.is_trained(label)) {
      if (const std::optional<LabelId> other = std::exchange(old_ids[*new_id], label)) {
        return std::pair(*other, label);
      }
    }
  }
  return std::nullopt;
}

template <typename Parameters>
std::vector<double> relabel_fit_parameters(const Totals& totals, const LabelIdMap& new_ids) {
  const Parameters old_parameters = Parameters::from_totals(totals);
  Parameters parameters = old_parameters;
  parameters.labels.assign(count_new_labels(new_ids), {});
  for (LabelId label = 0; label < old_parameters.labels.size(); ++label) {
    if (const std::optional<LabelId> new_id = new_ids.at(label)) {
      parameters.labels[*new_id] = old_parameters.labels[label];
    }
  }
  return parameters.serialize();
}

std::optional<std::uint32_t> relabel_column(std::uint32_t column, const LabelIdMap& new_ids) {
  const ColumnBlock block = get_column_block(column);
  const LabelId label = get_column_label(column);
  if (block == ColumnBlock::embedding_norm || label == kAllTextsLabel) {
    return column;
  }
  if (label >= new_ids.size()) {
    throw_corrupt_data("Column " + std::to_string(column) + " is not valid in a model with " +
                       std::to_string(new_ids.size()) + " labels.");
  }
  const std::optional<LabelId> new_id = new_ids[label];
  return new_id ? std::optional(make_column(block, *new_id)) : std::nullopt;
}

}  // namespace

Settings relabel_settings(const Settings& settings, const LabelMapping& mapping) {
  Settings result = settings;
  result.labels = mapping.new_labels();
  result.label_thresholds.clear();
  for (const auto& [label, threshold] : settings.label_thresholds) {
    const std::optional<LabelId> new_id = mapping.new_ids()[label];
    if (new_id && (!mapping.is_changed(label) || ranges::count(mapping.new_ids(), new_id) == 1)) {
      result.label_thresholds.emplace(*new_id, threshold);
    }
  }
  result.check();
  return result;
}

void check_can_merge_labels(const Settings& settings, const Totals& totals,
                            const LabelMapping& mapping) {
  if (!settings.multi_label) {
    return;
  }
  if (const auto labels = find_merged_trained_labels(totals, mapping.new_ids())) {
    const std::vector<std::string>& names = settings.labels.names();
    throw Error(ErrorCode::unsupported,
                "cannot merge the trained labels " + quote_value(names[labels->first]) + " and " +
                    quote_value(names[labels->second]) + " of a multi-label model",
                "Merge the labels in the training rows. Then call connotation_reset, merge them in "
                "the model, and train it again.",
                "A text that had both labels would be counted twice.");
  }
}

std::optional<LabelIdMap> make_fit_id_map(const Totals& totals, const LabelIdMap& new_ids) {
  LabelIdMap fit_ids(new_ids.size());
  std::vector<bool> is_taken(new_ids.size());
  for (const bool is_trained : {true, false}) {
    for (LabelId label = 0; label < new_ids.size(); ++label) {
      if (totals.is_trained(label) != is_trained) {
        continue;
      }
      if (const std::optional<LabelId> new_id = new_ids[label]; new_id && !is_taken[*new_id]) {
        is_taken[*new_id] = true;
        fit_ids[label] = new_id;
      } else if (is_trained) {
        return std::nullopt;
      }
    }
  }
  return fit_ids;
}

Totals relabel_totals(const Settings& settings, const Totals& totals, const LabelIdMap& new_ids) {
  Totals result = totals;
  result.labels.assign(count_new_labels(new_ids), {});
  for (LabelId label = 0; label < totals.labels.size(); ++label) {
    if (const std::optional<LabelId> new_id = new_ids.at(label)) {
      result.labels[*new_id].add(totals.labels[label]);
    }
  }
  if (totals.is_fitted()) {
    result.fit_parameters = settings.multi_label
                                ? relabel_fit_parameters<MultiLabelFitParameters>(totals, new_ids)
                                : relabel_fit_parameters<FitParameters>(totals, new_ids);
  }
  return result;
}

EntryStreamPtr relabel_entries(EntryStreamPtr entries, const LabelIdMap& new_ids) {
  using Element = std::pair<std::uint32_t, std::int64_t>;
  return transform_stream(std::move(entries), [&new_ids, elements = std::vector<Element>()](
                                                  SparseRow row, SparseRowWriter& output) mutable {
    elements.clear();
    for (SparseRowReader reader(row); reader.next();) {
      if (const std::optional<std::uint32_t> column = relabel_column(reader.column(), new_ids)) {
        elements.emplace_back(*column, reader.value());
      }
    }
    std::sort(elements.begin(), elements.end());
    for (auto element = elements.begin(); element != elements.end();) {
      const std::uint32_t column = element->first;
      std::int64_t sum = 0;
      for (; element != elements.end() && element->first == column; ++element) {
        sum = add_checked(sum, element->second);
      }
      output.add(column, sum);
    }
  });
}

}  // namespace connotation
