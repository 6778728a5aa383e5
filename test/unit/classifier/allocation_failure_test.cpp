// Each allocation of an operation fails in turn. The operation must throw std::bad_alloc or give
// the correct result, and the next one must give the correct result.
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/classifier/classifier.hpp"
#include "core/training/count_accumulator.hpp"
#include "core/training/untrain.hpp"
#include "unit/support/allocation_failure.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

using Scores = std::vector<double>;
using RowsByKey = std::map<std::uint64_t, std::string>;

// Text i has label i % 2. The texts use both tokenizers and the negation rule.
constexpr auto kTexts = std::to_array<std::string_view>(
    {"good food, good service :)", "bad food and slow service", "not bad but très good 😍",
     "never good. Awful café", "服务很好 wonderful", "อาหารแย่มาก bad bad"});

// The parameter is the name of a method.
class AllocationFailure : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_ALLOCATION_FAILURES();
    Settings settings{&find_method(GetParam()), {}, {}};
    config = std::make_shared<ModelConfig>(settings);
    train(scoring_state, rows, totals);
  }

  // Repeats the texts, because graham ignores rare words.
  void train(ScoringState& state, RowsByKey& trained_rows, Totals& trained_totals) const {
    CountAccumulator accumulator(config);
    for (std::size_t i = 0; i < 6 * kTexts.size(); ++i) {
      accumulator.add({kTexts[i % kTexts.size()], static_cast<LabelId>(i % 2)}, state);
    }
    trained_totals = accumulator.totals();
    trained_rows.clear();
    for (const EntryStreamPtr entries = accumulator.counts().drain();
         const FeatureEntry* entry = entries->next();) {
      trained_rows.emplace(entry->key, entry->row);
    }
  }

  enum class TableType { complete, partial, partial_with_row_limit };
  static constexpr std::array kTableTypes{TableType::complete, TableType::partial,
                                          TableType::partial_with_row_limit};

  [[nodiscard]] Classifier make_classifier(TableType table_type) const {
    Classifier classifier(config);
    if (table_type == TableType::complete) {
      for (const auto& [key, row] : rows) {
        classifier.feature_table().add(key, row);
      }
    } else {
      classifier.set_feature_table(FeatureTable([this](auto keys, auto loaded_rows) {
        for (std::size_t i = 0; i < keys.size(); ++i) {
          loaded_rows[i] = rows.contains(keys[i]) ? rows.at(keys[i]) : "";
        }
      }));
    }
    if (table_type == TableType::partial_with_row_limit) {
      classifier.feature_table().set_max_rows(4);
    }
    classifier.set_totals(totals);
    return classifier;
  }

  // Returns the scores of all texts, concatenated.
  static Scores classify_texts(Classifier& classifier, ScoringState& state) {
    Scores scores;
    for (const std::string_view text : kTexts) {
      if (const Prediction* prediction = classifier.predict(text, state)) {
        scores.insert(scores.end(), prediction->scores.begin(), prediction->scores.end());
      }
    }
    return scores;
  }

  // Makes each allocation of action(classifier, state) fail, on a new classifier. `action` returns
  // whether its result is correct.
  template <typename Action>
  void expect_classifier_recovers(Action action) const {
    Classifier reference = make_classifier(TableType::complete);
    const Scores expected = classify_texts(reference, scoring_state);
    ASSERT_FALSE(expected.empty());
    for (const TableType table_type : kTableTypes) {
      std::size_t index = 0;
      for (bool has_injected = true; has_injected; ++index) {
        SCOPED_TRACE("table type " + std::to_string(static_cast<int>(table_type)) +
                     ", allocation " + std::to_string(index));
        Classifier classifier = make_classifier(table_type);
        ScoringState state;
        bool is_correct = true;
        has_injected = run_with_allocation_failure(index, [&] {
                         is_correct = action(classifier, state);
                       }).has_injected;
        ASSERT_TRUE(is_correct);
        ASSERT_EQ(classify_texts(classifier, state), expected);
        ASSERT_TRUE(action(classifier, state));
      }
      EXPECT_GT(index, 1U);
    }
  }

  ModelConfigPtr config;
  RowsByKey rows;
  Totals totals{0};
};

TEST_P(AllocationFailure, ClassifyRecovers) {
  Classifier reference = make_classifier(TableType::complete);
  const Scores expected = classify_texts(reference, scoring_state);
  expect_classifier_recovers([&](Classifier& classifier, ScoringState& state) {
    return classify_texts(classifier, state) == expected;
  });
}

TEST_P(AllocationFailure, UntrainCheckRecovers) {
  expect_classifier_recovers([](Classifier& classifier, ScoringState& state) {
    return make_untrain_update(classifier, kTexts[0], 0, state) &&
           !make_untrain_update(classifier, kTexts[0], 1, state);
  });
}

TEST_P(AllocationFailure, TrainRecovers) {
  std::size_t index = 0;
  for (InjectionResult result{true, false}; result.has_injected; ++index) {
    ScoringState state;
    RowsByKey actual_rows;
    Totals actual_totals(0);
    result = run_with_allocation_failure(index, [&] { train(state, actual_rows, actual_totals); });
    if (result.has_thrown) {
      train(state, actual_rows, actual_totals);
    }
    ASSERT_EQ(actual_rows, rows) << "allocation " << index;
    ASSERT_EQ(actual_totals.texts(), totals.texts()) << "allocation " << index;
  }
  EXPECT_GT(index, 1U);
}

INSTANTIATE_TEST_SUITE_P(AllMethods, AllocationFailure,
                         ::testing::Values("bayes", "graham", "product", "product_parity",
                                           "product_split"),
                         [](const auto& info) { return std::string(info.param); });

}  // namespace
}  // namespace connotation::testing_model
