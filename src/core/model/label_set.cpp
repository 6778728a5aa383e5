#include "core/model/label_set.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/common/error.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"

namespace connotation {
namespace {

constexpr std::size_t kMaxLabelBytes = 255;

// Folding shrinks text by a factor of less than 16, so longer input matches no label.
constexpr std::size_t kMaxLabelInputBytes = 16 * kMaxLabelBytes;

struct LabelAlias {
  std::string_view short_name;
  std::string_view name;
};
constexpr std::array<LabelAlias, 4> kSentimentAliases{
    {{"+", "positive"}, {"-", "negative"}, {"0", "neutral"}, {"u", "useless"}}};

// PostgreSQL outputs a boolean as "t" in COPY and as "true" in a cast to text.
constexpr std::array<LabelAlias, 2> kBooleanAliases{{{"t", "true"}, {"f", "false"}}};

constexpr const char* kWrongColumnHint =
    " The list may come from the text column instead of the label column.";

const char* get_unknown_label_hint(std::string_view unknown) {
  return is_usual_column_name(unknown)
             ? "This row seems to be a file's header. Delete it, or load the file with HEADER."
             : "Correct the label, add it with connotation_alter, or choose a model's labels with "
               "connotation_create.";
}

void check_label_id(std::size_t label, std::string_view name) {
  if (label >= kMaxLabels) {
    throw Error(
        ErrorCode::limit_exceeded, "too many labels",
        "A model can have at most " + std::to_string(kMaxLabels) + " labels." + kWrongColumnHint,
        "The first label beyond the limit is " + quote_value(name) + ".");
  }
}

void check_enough_labels(std::span<const std::string> names) {
  if (names.empty()) {
    throw Error(ErrorCode::invalid_argument,
                "a model needs at least two labels, but the list is empty",
                "If the list comes from a query, check that the table has rows and that its label "
                "column is filled in.",
                "NULL and blank values are not labels.");
  }
  if (names.size() == 1) {
    throw Error(ErrorCode::invalid_argument, "a model needs at least two labels",
                "List them, as in labels => '{spam,ham}'.",
                "The only distinct label given is " + quote_value(names[0]) + ".");
  }
}

}  // namespace

void check_label_size(std::string_view name) {
  if (name.size() > kMaxLabelBytes) {
    throw Error(ErrorCode::limit_exceeded, "label " + quote_value(name) + " is too long",
                "A label can have at most " + std::to_string(kMaxLabelBytes) + " bytes." +
                    kWrongColumnHint);
  }
}

bool is_usual_column_name(std::string_view text) {
  constexpr std::array kColumnNames{"label", "class", "category", "sentiment", "topic"};
  return text.size() <= kMaxLabelBytes && std::find(kColumnNames.begin(), kColumnNames.end(),
                                                    normalize_name(text)) != kColumnNames.end();
}

LabelSet::LabelSet() {
  for (const LabelAlias& label : kSentimentAliases) {
    ids_by_name_.emplace(label.short_name, names_.size());
    names_.emplace_back(label.short_name);
  }
}

LabelSet::LabelSet(std::span<const std::string> names) {
  append(names);
  check_enough_labels(names_);
}

LabelSet LabelSet::from_stored(std::span<const std::string> names) {
  check_enough_labels(names);
  LabelSet labels(Empty{});
  for (const std::string& name : names) {
    check_label_size(name);
    check_label_id(labels.size(), name);
    if (name.empty() || !labels.ids_by_name_.emplace(name, labels.size()).second) {
      throw Error(ErrorCode::invalid_argument,
                  "label " + quote_value(name) + " is empty or repeated");
    }
    labels.names_.push_back(name);
  }
  // Added last, so that they cannot hide a declared name.
  for (LabelId label = 0; label < names.size(); ++label) {
    labels.ids_by_name_.emplace(normalize_name(names[label]), label);
  }
  return labels;
}

void LabelSet::append(std::span<const std::string> names) {
  for (const std::string& input : names) {
    check_interrupt();
    const std::string_view name = trim(input);
    check_label_size(name);
    std::string folded = normalize_name(name);
    if (folded.empty() || ids_by_name_.contains(folded)) {
      continue;
    }
    check_label_id(size(), name);
    ids_by_name_.emplace(std::move(folded), size());
    ids_by_name_.emplace(name, size());
    names_.emplace_back(name);
  }
}

LabelSet LabelSet::remove_aliases(std::size_t fixed_count) const {
  std::vector<std::string> kept_names;
  for (LabelId label = 0; label < size(); ++label) {
    if (label < fixed_count ||
        find_by_alias(normalize_name(names_[label])).value_or(label) >= label) {
      kept_names.push_back(names_[label]);
    }
  }
  LabelSet kept = from_stored(kept_names);
  kept.named_poles_ = named_poles_;
  kept.named_neutral_ = named_neutral_;
  return kept;
}

std::optional<LabelId> LabelSet::positive() const {
  if (named_poles_) {
    return named_poles_->positive;
  }
  const std::optional<LabelId> label = find_first({"+", "positive", "pos", "+1"});
  return !label && find_exact("-1") ? find_exact("1") : label;
}

std::optional<LabelId> LabelSet::negative() const {
  return named_poles_ ? named_poles_->negative : find_first({"-", "negative", "neg", "-1"});
}

// With named poles, "0" can be one end of a rating scale.
std::optional<LabelId> LabelSet::neutral() const {
  const std::optional<LabelId> label = named_neutral_ ? named_neutral_
                                       : named_poles_ ? find_first({"neutral", "neu"})
                                                      : find_first({"0", "neutral", "neu"});
  return label == positive() || label == negative() ? std::nullopt : label;
}

std::optional<PolarLabels> LabelSet::find_poles() const {
  const std::optional<LabelId> positive_label = positive();
  const std::optional<LabelId> negative_label = negative();
  return positive_label && negative_label
             ? std::optional(PolarLabels{*positive_label, *negative_label})
             : std::nullopt;
}

void LabelSet::set_named_poles(PolarLabels poles) {
  if (poles.positive == poles.negative || std::max(poles.positive, poles.negative) >= size()) {
    throw Error(ErrorCode::invalid_argument,
                "positive_label and negative_label must be two different labels of the model");
  }
  named_poles_ = poles;
}

void LabelSet::set_named_neutral(LabelId label) {
  if (label >= size()) {
    throw Error(ErrorCode::invalid_argument, "the neutral label must be a label of the model");
  }
  named_neutral_ = label;
}

std::optional<LabelId> LabelSet::find_first(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (const auto label = find_exact(name)) {
      return label;
    }
  }
  return std::nullopt;
}

std::optional<LabelId> LabelSet::find_exact(std::string_view text) const {
  const auto found = ids_by_name_.find(text);
  return found == ids_by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<LabelId> LabelSet::find_by_alias(std::string_view folded) const {
  const auto has_label = [&](const LabelAlias& alias) {
    return find_exact(alias.short_name) || find_exact(alias.name);
  };
  const auto find_among = [&](std::span<const LabelAlias> aliases) -> std::optional<LabelId> {
    for (const auto& [short_name, name] : aliases) {
      if (folded == short_name || folded == name) {
        return find_exact(folded == short_name ? name : short_name);
      }
    }
    return std::nullopt;
  };
  // Aliases apply only to sentiment and boolean label sets. With ratings from 0 to 5, "neutral" is
  // not "0"; with letters as labels, "true" is not "t".
  if (const auto label = find_among(kSentimentAliases);
      label && (has_label(kSentimentAliases[0]) || has_label(kSentimentAliases[1]))) {
    return label;
  }
  return has_label(kBooleanAliases[0]) && has_label(kBooleanAliases[1])
             ? find_among(kBooleanAliases)
             : std::nullopt;
}

std::optional<LabelId> LabelSet::find(std::string_view text) const {
  if (const auto label = find_exact(text)) {
    return label;
  }
  text = trim(text);
  if (text.size() > kMaxLabelInputBytes) {
    return std::nullopt;
  }
  const std::string folded = normalize_name(text);
  const std::optional<LabelId> label = find_exact(folded);
  return label ? label : find_by_alias(folded);
}

std::optional<LabelId> LabelSet::parse(std::string_view text, std::string_view example_text) const {
  const std::optional<LabelId> label = find(text);
  if (label || trim(text).empty()) {
    return label;
  }
  throw_unknown_label(text, find(example_text)
                                ? "The text and the label seem to be swapped: the text comes first."
                                : get_unknown_label_hint(text));
}

std::optional<LabelId> LabelSet::parse_existing(std::string_view text) const {
  const std::optional<LabelId> label = find(text);
  if (!label && !trim(text).empty()) {
    throw_unknown_label(text, "");
  }
  return label;
}

void LabelSet::throw_unknown_label(std::string_view text, const char* hint) const {
  throw Error(ErrorCode::invalid_argument, "unknown label " + quote_value(trim(text)), hint,
              "The model's labels are " + quote_value_list(names_) + ".");
}

}  // namespace connotation
