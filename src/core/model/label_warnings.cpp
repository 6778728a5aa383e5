#include "core/model/label_warnings.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"
#include "core/text/tokenizer.hpp"

namespace connotation {
namespace {

constexpr std::size_t kMaxWarnings = 5;

// Some labels of a real set have kMinTextWords words, but not most, and none has kMaxLabelWords.
constexpr std::size_t kMinTextWords = 5;
constexpr std::size_t kMaxLabelWords = 12;

// As spreadsheets, R, pandas, COPY and JavaScript write them. "none" and "unknown" are often real
// labels.
constexpr auto kMissingValueMarkers = std::to_array<std::string_view>(
    {"n/a", "#n/a", "n.a.", "na", "<na>", "nan", "null", "(null)", "\\n", "undefined"});

// Excludes the symbols that distinguish real labels, as in C, C++ and C#, or A+ and A-.
constexpr std::string_view kStrayPunctuation = " .,;:!?\"'";

constexpr auto kSentimentWords =
    std::to_array<std::string_view>({"positive", "negative", "neutral"});

std::string_view strip_stray_punctuation(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of(kStrayPunctuation), name.size()));
  return name.substr(0, name.find_last_not_of(kStrayPunctuation) + 1);
}

// Whether the Damerau-Levenshtein distance between `a` and `b` is 1.
bool is_one_edit_apart(std::string_view a, std::string_view b) {
  for (; !a.empty() && !b.empty() && a.front() == b.front(); b.remove_prefix(1)) {
    a.remove_prefix(1);
  }
  for (; !a.empty() && !b.empty() && a.back() == b.back(); b.remove_suffix(1)) {
    a.remove_suffix(1);
  }
  return std::max(a.size(), b.size()) == 1 ||
         (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
}

// Returns another label that `label` is probably a mistyped copy of. Only sentiment words are
// checked for spelling, because real labels can be as close as "typical" and "atypical".
std::optional<LabelId> find_intended_label(const LabelSet& labels, LabelId label) {
  const std::string folded = normalize_name(labels.names()[label]);
  std::string_view corrected = strip_stray_punctuation(folded);
  for (const std::string_view word : kSentimentWords) {
    corrected = is_one_edit_apart(corrected, word) ? word : corrected;
  }
  const std::optional<LabelId> intended =
      corrected != folded ? labels.find(corrected) : std::nullopt;
  return intended != label ? intended : std::nullopt;
}

std::optional<LabelWarning> check_label(const LabelSet& labels, LabelId label,
                                        std::size_t word_count) {
  const std::string& name = labels.names()[label];
  const std::string subject = "label " + quote_value(name);
  const std::string drop_hint =
      "and remove the label with the argument drop_labels of connotation_alter.";
  if (const std::optional<LabelId> intended = find_intended_label(labels, label)) {
    return LabelWarning{
        subject + " looks like a typo for " + quote_value(labels.names()[*intended]),
        "They are separate labels. If they should be one, correct the data, and merge them with "
        "the argument rename_labels of connotation_alter."};
  }
  if (std::find(kMissingValueMarkers.begin(), kMissingValueMarkers.end(), normalize_name(name)) !=
      kMissingValueMarkers.end()) {
    return LabelWarning{subject + " looks like a missing value",
                        "It is trained and predicted like any other label. To skip such rows, set "
                        "their label to NULL, " +
                            drop_hint};
  }
  if (labels.size() > 2 && is_usual_column_name(name)) {
    return LabelWarning{subject + " looks like a column name",
                        "If a file's header was loaded as a row, delete that row, " + drop_hint};
  }
  if (word_count >= kMaxLabelWords) {
    return LabelWarning{
        subject + " looks like a text",
        "If a row has its text in the label column, correct that row, " + drop_hint};
  }
  return std::nullopt;
}

}  // namespace

std::vector<LabelWarning> find_label_warnings(const LabelSet& labels, LabelId first_new_label) {
  const Tokenizer tokenizer({});
  TokenBuffer buffer;
  std::vector<LabelWarning> warnings;
  std::vector<LabelId> text_like_labels;
  for (LabelId label = first_new_label; label < labels.size(); ++label) {
    const std::span<const Token> tokens = tokenizer.tokenize(labels.names()[label], buffer).list;
    const std::size_t word_count = std::count_if(
        tokens.begin(), tokens.end(), [](const Token& token) { return token.is_word(); });
    if (word_count >= kMinTextWords ||
        (word_count > 1 && tokens.back().type == TokenType::sentence_end)) {
      text_like_labels.push_back(label);
    }
    if (std::optional<LabelWarning> warning = check_label(labels, label, word_count);
        warning && warnings.size() < kMaxWarnings) {
      warnings.push_back(*std::move(warning));
    }
  }
  if (2 * text_like_labels.size() > labels.size()) {
    return {{"most labels look like texts, such as " +
                 quote_value(labels.names()[text_like_labels.front()]),
             "The list may come from the text column instead of the label column."}};
  }
  return warnings;
}

}  // namespace connotation
