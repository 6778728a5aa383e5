// The textbook product of per-word probabilities, with three policies for flipping the polarity of
// words under negation.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/common/interrupt.hpp"
#include "core/common/probability_math.hpp"
#include "core/features/word_features.hpp"
#include "core/methods/registry.hpp"

namespace connotation {
namespace {

enum class TokenPolarity : std::uint8_t { unchanged, flipped, skipped };

// Sets the polarity of each token of one sentence. All are `unchanged` on entry.
using NegationPolicy = void (*)(std::span<const Token>, std::span<TokenPolarity>);

bool is_negator_or_shifter(const Token& token) {
  return token.type == TokenType::negator || token.type == TokenType::shifter;
}

void flip_nothing(std::span<const Token> /*sentence*/, std::span<TokenPolarity> /*polarities*/) {}

// Flips the whole sentence if it has an odd number of negators and shifters.
void flip_by_parity(std::span<const Token> sentence, std::span<TokenPolarity> polarities) {
  if (std::count_if(sentence.begin(), sentence.end(), is_negator_or_shifter) % 2 == 1) {
    std::fill(polarities.begin(), polarities.end(), TokenPolarity::flipped);
  }
}

// Splits the sentence into clauses at its shifters, and flips every second clause. Within a clause,
// each negator toggles the flip.
void flip_by_clause(std::span<const Token> sentence, std::span<TokenPolarity> polarities) {
  bool is_odd_clause = false;
  bool flipped = false;
  for (std::size_t i = 0; i < sentence.size(); ++i) {
    if (sentence[i].type == TokenType::shifter) {
      flipped = is_odd_clause = !is_odd_clause;
    } else if (sentence[i].type == TokenType::negator) {
      flipped = !flipped;
    }
    if (is_negator_or_shifter(sentence[i])) {
      polarities[i] = TokenPolarity::skipped;
    } else if (flipped) {
      polarities[i] = TokenPolarity::flipped;
    }
  }
}

std::vector<TokenPolarity> compute_token_polarities(std::span<const Token> tokens,
                                                    NegationPolicy policy) {
  std::vector<TokenPolarity> polarities(tokens.size(), TokenPolarity::unchanged);
  for (std::size_t start = 0, end = 1; end <= tokens.size(); ++end) {
    if (end == tokens.size() || tokens[end - 1].type == TokenType::sentence_end) {
      policy(tokens.subspan(start, end - start), std::span(polarities).subspan(start, end - start));
      start = end;
    }
  }
  return polarities;
}

template <NegationPolicy policy>
class ProductScorer final : public Scorer {
 public:
  explicit ProductScorer(const LabelSet& labels)
      : positive_(labels.positive().value_or(0)),
        negative_(labels.negative().value_or(0)),
        counts_(labels.size()) {}

  void update(const Totals& totals) override {
    trained_label_count_ = static_cast<double>(totals.count_trained_labels());
  }

  bool score(const TokenizedText& tokens, FeatureTable& feature_table, ScoringState& state,
             std::span<double> scores, Explanation* explanation) override {
    const auto features = extract_word_features(tokens, state.features);
    const auto rows = feature_table.find_rows(features, state.row_ids);
    const std::vector<TokenPolarity> polarities = compute_token_polarities(tokens.list, policy);
    std::fill(scores.begin(), scores.end(), 0.0);
    bool has_known_word = false;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      check_interrupt_at(i);
      const TokenPolarity polarity = polarities[features[i].token];
      const double count = unpack_counts(feature_table.rows().get(rows[i]), counts_);
      if (count == 0 || polarity == TokenPolarity::skipped) {
        continue;
      }
      has_known_word = true;
      if (polarity == TokenPolarity::flipped) {
        std::swap(counts_[positive_], counts_[negative_]);
      }
      for (LabelId label = 0; label < scores.size(); ++label) {
        const double weight = compute_weight(label, count);
        scores[label] += weight;
        if (explanation != nullptr) {
          explanation->add(tokens.text(tokens.list[features[i].token]),
                           polarity == TokenPolarity::flipped
                               ? Explanation::kReversed
                               : get_feature_type_name(FeatureType::word),
                           label, weight);
        }
      }
    }
    return has_known_word;
  }

  void compute_weights(SparseRow row, std::span<double> weights) override {
    const double count = unpack_counts(row, counts_);
    for (LabelId label = 0; label < weights.size(); ++label) {
      weights[label] = count > 0 ? compute_weight(label, count) : 0;
    }
  }

 private:
  // Returns the weight of the word in `counts_`, whose total is `count`. Multiplying every label's
  // probability by the number of labels changes no prediction, and gives a neutral word the weight
  // 0.
  [[nodiscard]] double compute_weight(LabelId label, double count) const {
    return std::log(compute_clamped_ratio(counts_[label], count) * trained_label_count_);
  }

  LabelId positive_;
  LabelId negative_;
  double trained_label_count_ = 0;
  std::vector<double> counts_;
};

}  // namespace

const Method kProduct{.name = "product",
                      .extract_features = extract_word_features,
                      .make_scorer = make_scorer<ProductScorer<flip_nothing>>};
const Method kProductParity{.name = "product_parity",
                            .extract_features = extract_word_features,
                            .make_scorer = make_scorer<ProductScorer<flip_by_parity>>,
                            .requires_polarity_labels = true};
const Method kProductSplit{.name = "product_split",
                           .extract_features = extract_word_features,
                           .make_scorer = make_scorer<ProductScorer<flip_by_clause>>,
                           .requires_polarity_labels = true};

}  // namespace connotation
