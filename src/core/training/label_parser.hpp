// Converts between the labels of a row, as a user writes them, and their ids.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/classifier/settings.hpp"
#include "core/model/label_list.hpp"

namespace connotation {

// Returns an id for a label that the model lacks.
using UnknownLabelHandler =
    std::function<LabelId(std::string_view name, std::string_view example_text)>;

// `text` is one label or the text of a PostgreSQL array. An untyped literal such as '{a,b}' is
// passed as text, and so is a column of any type. Returns std::nullopt for an unlabelled row: if
// `text` is blank or, for a single-label model, an empty array.
//
// Throws if a single-label model gets several labels. Throws for an unknown label too, unless there
// is a handler.
std::optional<LabelList> parse_labels(const Settings& settings, std::string_view text,
                                      std::string_view example_text = {},
                                      const UnknownLabelHandler& on_unknown = {});

// The same for the elements of an array. Blank elements are ignored.
std::optional<LabelList> parse_labels(const Settings& settings, std::span<const std::string> names,
                                      std::string_view example_text = {},
                                      const UnknownLabelHandler& on_unknown = {});

// Like parse_labels(), but returns std::nullopt instead of throwing.
std::optional<LabelList> find_labels(const Settings& settings, std::string_view text);

std::vector<std::string> list_label_names(const LabelSet& label_set,
                                          std::span<const LabelId> labels);

// Returns a phrase for a message: no label, label "a", or labels "a" and "b".
std::string describe_labels(std::span<const std::string> names);

}  // namespace connotation
