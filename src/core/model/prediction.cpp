#include "core/model/prediction.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/common/assert.hpp"
#include "core/common/float4.hpp"
#include "core/common/probability_math.hpp"
#include "core/common/ranges.hpp"

namespace connotation {
namespace {

// Scores closer than this are tied: summation order alone can cause such a difference.
constexpr double kTieTolerance = 1e-6;

// For x below this value, 1 + exp(x) rounds to 1.
constexpr double kMinExponent = -40;

// Bounds on the sum of exp(score - top) over all scores, and the number of scores tied with `top`.
struct ScoreSummary {
  float min_sum;
  float max_sum;
  int tie_count;
};

// For x <= 0, exp(x) <= approximate_exp(x) <= exp(x) + kExpError.
constexpr float kExpError = 0.003F;
Float4 approximate_exp(Float4 x) {
  Float4 root = 1 - x / 8 + x * x / 128;
  root *= root;
  root *= root;
  return 1 / (root * root);
}

ScoreSummary summarize_scores(std::span<const double> scores, double top) {
  constexpr float kLowestExponent = -1000;  // avoids infinities and subnormal numbers
  using Int4 = int __attribute__((vector_size(sizeof(Float4))));
  using Double4 = double __attribute__((vector_size(kFloat4Lanes * sizeof(double))));
  Float4 min_sums{};
  Float4 max_sums{};
  Int4 tie_counts{};
  const auto add_exponents = [&](Float4 exponents) {
    const Float4 terms = approximate_exp(exponents > kLowestExponent ? exponents : kLowestExponent);
    max_sums += terms;
    min_sums += (terms > kExpError ? terms : kExpError) - kExpError;
    tie_counts -= exponents > static_cast<float>(-kTieTolerance);
  };

  std::size_t i = 0;
  for (; i + kFloat4Lanes <= scores.size(); i += kFloat4Lanes) {
    Double4 block;
    std::memcpy(&block, &scores[i], sizeof block);
    add_exponents(__builtin_convertvector(block - top, Float4));
  }
  const auto get_padded = [&](std::size_t j) {
    return j < scores.size() ? static_cast<float>(scores[j] - top) : kLowestExponent;
  };
  add_exponents(Float4{get_padded(i), get_padded(i + 1), get_padded(i + 2), kLowestExponent});
  const auto add_lanes = [](auto lanes) { return lanes[0] + lanes[1] + lanes[2] + lanes[3]; };
  return {add_lanes(min_sums), add_lanes(max_sums), add_lanes(tie_counts)};
}

// A softmax whose terms are relative to the top score, so that they cannot overflow.
class Softmax {
 public:
  explicit Softmax(const std::vector<double>& scores)
      : top_(*std::max_element(scores.begin(), scores.end())) {
    for (const double score : scores) {
      denominator_ += score - top_ > kMinExponent ? compute_term(score) : 0;
    }
  }

  double operator()(double score) const { return compute_term(score) / denominator_; }

 private:
  [[nodiscard]] double compute_term(double score) const {
    return score == top_ ? 1 : std::exp(score - top_);
  }

  double top_;
  double denominator_ = 0;
};

}  // namespace

// Independent maxima, so that the comparisons overlap.
double find_max_score(std::span<const double> scores) {
  std::array<double, 4> maxima{scores[0], scores[0], scores[0], scores[0]};
  std::size_t label = 0;
  for (; label + maxima.size() <= scores.size(); label += maxima.size()) {
    for (std::size_t i = 0; i < maxima.size(); ++i) {
      maxima[i] = std::max(maxima[i], scores[label + i]);
    }
  }
  for (; label < scores.size(); ++label) {
    maxima[0] = std::max(maxima[0], scores[label]);
  }
  return *std::max_element(maxima.begin(), maxima.end());
}

double Prediction::probability(LabelId label) const {
  CONNOTATION_ASSERT(label < scores.size());
  return one_vs_rest ? compute_probability(scores[label]) : Softmax(scores)(scores[label]);
}

double Prediction::get_top_probability() const {
  return probability(std::max_element(scores.begin(), scores.end()) - scores.begin());
}

std::optional<LabelId> Prediction::get_top_label() const { return predict_label(0); }

std::optional<LabelId> Prediction::predict_label(double threshold) const {
  const double top = find_max_score(scores);
  const auto best = static_cast<LabelId>(ranges::find(scores, top) - scores.begin());
  const ScoreSummary summary = summarize_scores(scores, top);
  const auto meets_threshold = [&] {
    if (one_vs_rest) {
      return ranges::count_if(scores, [&](double score) {
               return compute_probability(score) >= threshold;
             }) == 1;
    }
    // The bounds on the softmax denominator nearly always avoid computing it.
    constexpr double kRoundingMargin = 1e-4;
    if (threshold * summary.min_sum > 1 + kRoundingMargin) {
      return false;
    }
    return threshold * summary.max_sum < 1 - kRoundingMargin || probability(best) >= threshold;
  };
  return summary.tie_count == 1 && (threshold == 0 || meets_threshold()) ? std::optional(best)
                                                                         : std::nullopt;
}

std::optional<LabelId> Prediction::predict_label(double threshold,
                                                 const LabelThresholds& label_thresholds) const {
  if (label_thresholds.empty()) {
    return predict_label(threshold);
  }
  const Softmax softmax(scores);
  const auto reaches = [&](LabelId label, double min_probability) {
    const double score = scores[label];
    return std::isfinite(score) &&
           (one_vs_rest ? compute_probability(score) : softmax(score)) >= min_probability;
  };
  std::optional<LabelId> best;
  Prediction others = *this;
  for (const auto& [label, own_threshold] : label_thresholds) {
    if (reaches(label, own_threshold) && (!best || scores[label] > scores[*best])) {
      best = label;
    }
    others.scores[label] = -std::numeric_limits<double>::infinity();
  }
  if (best) {
    return best;
  }
  best = others.predict_label(one_vs_rest ? threshold : 0);
  return best && reaches(*best, threshold) ? best : std::nullopt;
}

std::vector<RankedLabel> Prediction::rank_labels(std::size_t top_k) const {
  std::vector<RankedLabel> ranking;  // holds scores until they are converted below
  ranking.reserve(scores.size());
  for (LabelId label = 0; label < scores.size(); ++label) {
    if (std::isfinite(scores[label])) {
      ranking.push_back({label, scores[label]});
    }
  }
  const auto ranks_higher = [](const RankedLabel& a, const RankedLabel& b) {
    return a.probability > b.probability || (a.probability == b.probability && a.label < b.label);
  };
  if (top_k < ranking.size()) {
    std::partial_sort(ranking.begin(), ranking.begin() + static_cast<std::ptrdiff_t>(top_k),
                      ranking.end(), ranks_higher);
    ranking.resize(top_k);
  } else {
    std::sort(ranking.begin(), ranking.end(), ranks_higher);
  }
  const Softmax softmax(scores);
  for (RankedLabel& entry : ranking) {
    entry.probability =
        one_vs_rest ? compute_probability(entry.probability) : softmax(entry.probability);
  }
  return ranking;
}

}  // namespace connotation
