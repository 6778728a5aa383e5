#include "core/training/label_parser.hpp"

#include <utility>
#include <vector>

#include "core/common/error.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"

namespace connotation {
namespace {

bool is_null_keyword(std::string_view element) {
  return element.size() == 4 && normalize_name(element) == "null";
}

// Returns the elements that are not NULL, flattened, or std::nullopt if `text` is not an array.
// PostgreSQL's array_in cannot report that without an error before version 16.
std::optional<std::vector<std::string>> split_array_text(std::string_view text) {
  text = trim(text);
  if (const std::size_t end = text.find("]={"); text.starts_with('[') && end != text.npos) {
    text.remove_prefix(end + 2);  // the bounds
  }
  if (!text.starts_with('{') || !text.ends_with('}')) {
    return std::nullopt;
  }
  std::vector<std::string> elements;
  std::string element;
  bool is_in_quotes = false;
  bool has_quoting = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    check_interrupt_at(i);
    const char character = text[i];
    if (character == '"') {
      is_in_quotes = !is_in_quotes;
      has_quoting = true;
    } else if (character == '\\' && i + 1 < text.size()) {
      element += text[++i];
      has_quoting = true;
    } else if (is_in_quotes || (character != '{' && character != ',' && character != '}')) {
      element += character;
    } else {
      if (!element.empty() && (has_quoting || !is_null_keyword(trim(element)))) {
        elements.push_back(element);
      }
      element.clear();
      has_quoting = false;
    }
  }
  return element.empty() ? std::optional(std::move(elements)) : std::nullopt;
}

// Throws if `text` is not a label, but starts like a comma-separated or JSON list of labels.
void check_not_label_list(const LabelSet& labels, std::string_view text) {
  std::string first_element(text.substr(0, text.find(',')));
  std::erase_if(first_element, [](char byte) { return byte == '[' || byte == ']' || byte == '"'; });
  if (!labels.find(text) && labels.find(first_element)) {
    throw Error(ErrorCode::invalid_argument, "label list " + quote_value(text) + " is not an array",
                "Convert it with string_to_array(labels, ','), or from JSON with "
                "ARRAY(SELECT jsonb_array_elements_text(labels)).");
  }
}

std::optional<LabelId> parse_label(const LabelSet& labels, std::string_view name,
                                   std::string_view example_text,
                                   const UnknownLabelHandler& on_unknown) {
  if (on_unknown && !labels.find(name) && !trim(name).empty()) {
    return on_unknown(trim(name), example_text);
  }
  return labels.parse(name, example_text);
}

}  // namespace

std::optional<LabelList> parse_labels(const Settings& settings, std::string_view text,
                                      std::string_view example_text,
                                      const UnknownLabelHandler& on_unknown) {
  // The name of a label can look like an array.
  std::optional<LabelId> label = settings.multi_label ? std::nullopt : settings.labels.find(text);
  if (!label) {
    if (const std::optional<std::vector<std::string>> names = split_array_text(text)) {
      return parse_labels(settings, *names, example_text, on_unknown);
    }
    if (settings.multi_label) {
      check_not_label_list(settings.labels, text);
    }
    label = parse_label(settings.labels, text, example_text, on_unknown);
  }
  return label ? std::optional(LabelList(*label)) : std::nullopt;
}

std::optional<LabelList> parse_labels(const Settings& settings, std::span<const std::string> names,
                                      std::string_view example_text,
                                      const UnknownLabelHandler& on_unknown) {
  std::vector<LabelId> ids;
  for (const std::string& name : names) {
    check_interrupt();
    if (const auto label = parse_label(settings.labels, name, example_text, on_unknown)) {
      ids.push_back(*label);
    }
  }
  LabelList labels(std::move(ids));
  if (!settings.multi_label && labels.size() > 1) {
    throw Error(ErrorCode::invalid_argument, "a text has several labels, but the model takes one",
                "Create the model with multi_label => true.",
                "The labels are " + quote_value_list(names) + ".");
  }
  return settings.multi_label || !labels.empty() ? std::optional(std::move(labels)) : std::nullopt;
}

std::optional<LabelList> find_labels(const Settings& settings, std::string_view text) {
  try {
    return parse_labels(settings, text);
  } catch (const Error& error) {
    if (error.code != ErrorCode::invalid_argument) {
      throw;
    }
    return std::nullopt;
  }
}

std::vector<std::string> list_label_names(const LabelSet& label_set,
                                          std::span<const LabelId> labels) {
  std::vector<std::string> names;
  names.reserve(labels.size());
  for (const LabelId label : labels) {
    names.push_back(label_set.names().at(label));
  }
  return names;
}

std::string describe_labels(std::span<const std::string> names) {
  return names.empty() ? "no label"
                       : (names.size() == 1 ? "label " : "labels ") + quote_value_list(names);
}

}  // namespace connotation
