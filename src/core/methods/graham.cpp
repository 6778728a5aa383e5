// The filter of Paul Graham's "A Plan for Spam", run one-vs-rest: a label's score is the sum of the
// log-odds of the text's most discriminative words.
#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "core/common/interrupt.hpp"
#include "core/common/probability_math.hpp"
#include "core/features/word_features.hpp"
#include "core/methods/registry.hpp"

namespace connotation {
namespace {

// Words with a total count up to this are ignored.
constexpr double kMaxIgnoredCount = 5;
constexpr std::size_t kTopWordCount = 15;

class GrahamScorer final : public Scorer {
 public:
  explicit GrahamScorer(const LabelSet& labels)
      : counts_(labels.size()), top_words_(labels.size()) {}

  void update(const Totals& totals) override {
    totals_ = totals;
    text_count_ = static_cast<double>(totals.texts());
  }

  bool score(const TokenizedText& tokens, FeatureTable& feature_table, ScoringState& state,
             std::span<double> scores, Explanation* explanation) override {
    for (std::vector<ScoredWord>& words : top_words_) {
      words.clear();
    }
    const auto features = extract_word_features(tokens, state.features);
    const auto rows = feature_table.find_rows(features, state.row_ids);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      check_interrupt_at(i);
      const double count = unpack_counts(feature_table.rows().get(rows[i]), counts_);
      const std::string_view text = tokens.text(tokens.list[features[i].token]);
      for (LabelId label = 0; count > kMaxIgnoredCount && label < scores.size(); ++label) {
        const double p = compute_probability(label, count);
        insert_top_word({text, p, std::llround(std::abs(p - 0.5) * 1e12), count},
                        top_words_[label]);
      }
    }
    for (LabelId label = 0; label < scores.size(); ++label) {
      scores[label] = 0;
      for (const ScoredWord& word : top_words_[label]) {
        scores[label] += compute_log_odds(word.probability);
        if (explanation != nullptr) {
          explanation->add(word.text, get_feature_type_name(FeatureType::word), label,
                           compute_log_odds(word.probability));
        }
      }
    }
    return !top_words_.front().empty();
  }

  void compute_weights(SparseRow row, std::span<double> weights) override {
    const double count = unpack_counts(row, counts_);
    for (LabelId label = 0; label < weights.size(); ++label) {
      weights[label] =
          count > kMaxIgnoredCount ? compute_log_odds(compute_probability(label, count)) : 0;
    }
  }

 private:
  struct ScoredWord {
    std::string_view text;
    double probability;
    long long distance;  // |probability - 0.5|, rounded so that p and 1 - p tie
    double count;

    // The more discriminative word sorts first.
    bool operator<(const ScoredWord& other) const {
      return std::tie(other.distance, other.count, text) < std::tie(distance, count, other.text);
    }
  };

  // Inserts `word` into the sorted `words`, keeping the first kTopWordCount distinct words.
  static void insert_top_word(const ScoredWord& word, std::vector<ScoredWord>& words) {
    if (words.size() == kTopWordCount && !(word < words.back())) {
      return;
    }
    const auto position = std::lower_bound(words.begin(), words.end(), word);
    if (position == words.end() || position->text != word.text) {
      words.insert(position, word);
      words.resize(std::min(words.size(), kTopWordCount));
    }
  }

  // Returns P(label | word) for the word in `counts_`, whose total is `count`.
  [[nodiscard]] double compute_probability(LabelId label, double count) const {
    const auto texts = static_cast<double>(totals_.labels[label].texts);
    const double label_frequency = std::min(1.0, counts_[label] / std::max(texts, 1.0));
    const double rest_frequency =
        std::min(1.0, (count - counts_[label]) / std::max(text_count_ - texts, 1.0));
    return compute_clamped_ratio(label_frequency, label_frequency + rest_frequency);
  }

  Totals totals_;
  double text_count_ = 0;
  std::vector<double> counts_;
  std::vector<std::vector<ScoredWord>> top_words_;
};

}  // namespace

const Method kGraham{.name = "graham",
                     .extract_features = extract_word_features,
                     .make_scorer = make_scorer<GrahamScorer>,
                     .one_vs_rest = true};

}  // namespace connotation
