#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/model/feature_table.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

constexpr int kVocabularySize = 18000;  // twice this exceeds FeatureTable's load batch size

// Looks up every word of the vocabulary, twice in one call.
ReferenceModel read_all_rows(FeatureTable& feature_table) {
  const auto word = [](std::size_t i) { return "w" + std::to_string(1 + i % kVocabularySize); };
  std::vector<Feature> features(std::size_t{2} * kVocabularySize);
  for (std::size_t i = 0; i < features.size(); ++i) {
    features[i].key = compute_word_key(word(i));
  }
  const std::span<const RowId> rows = feature_table.find_rows(features, scoring_state.row_ids);
  ReferenceModel table;
  for (std::size_t i = 0; i < kVocabularySize; ++i) {
    EXPECT_EQ(feature_table.rows().get(rows[i]),
              feature_table.rows().get(rows[i + kVocabularySize]));
    add(table, {{word(i), unpack(feature_table.rows().get(rows[i]))}});
  }
  return table;
}

FeatureTable::RowLoader make_loader(const ReferenceModel& table, std::size_t& loaded_key_count) {
  return [&](std::span<const std::uint64_t> keys, std::span<std::string> rows) {
    EXPECT_EQ(std::adjacent_find(keys.begin(), keys.end(), std::greater_equal()), keys.end());
    loaded_key_count += keys.size();
    for (const auto& [word, values] : table) {
      const auto [first, last] = std::equal_range(keys.begin(), keys.end(), compute_word_key(word));
      if (first != last) {
        rows[first - keys.begin()] = pack(values);
      }
    }
  };
}

TEST(FeatureTable, CompleteAndPartialTablesApplyUpdates) {
  Random random(1);
  ReferenceModel model;
  std::size_t loaded_key_count = 0;
  FeatureTable complete;
  FeatureTable partial(make_loader(model, loaded_key_count), kVocabularySize);
  for (const int sign : {1, -1, 1}) {
    const ReferenceModel change = generate_reference_model(random, kVocabularySize, 3000);
    add(model, change, sign);
    for (FeatureTable* feature_table : {&complete, &partial}) {
      feature_table->add(*make_entry_stream(change), sign);
      ASSERT_EQ(read_all_rows(*feature_table), model);
    }
  }
  EXPECT_EQ(loaded_key_count, kVocabularySize) << "each key is loaded once, even if it is absent";
}

TEST(FeatureTable, PartialTableIsCorrectWhenModelExceedsCapacity) {
  Random random(2);
  ReferenceModel model;
  std::size_t loaded_key_count = 0;
  FeatureTable feature_table(make_loader(model, loaded_key_count));
  for (const int sign : {1, -1, 1}) {
    const ReferenceModel change = generate_reference_model(random, kVocabularySize, 3000);
    add(model, change, sign);
    feature_table.add(*make_entry_stream(change), sign);
    ASSERT_EQ(read_all_rows(feature_table), model);
  }
  EXPECT_LT(feature_table.size(), kVocabularySize / 10);
}

TEST(FeatureTable, UsesTemporaryRowsBeyondRowLimit) {
  constexpr std::size_t kMaxRows = 50;
  Random random(3);
  ReferenceModel model = generate_reference_model(random, kVocabularySize, 3000);
  std::size_t loaded_key_count = 0;
  FeatureTable feature_table(make_loader(model, loaded_key_count), kVocabularySize);
  feature_table.set_max_rows(kMaxRows);
  ASSERT_EQ(read_all_rows(feature_table), model);
  feature_table.find_rows({}, scoring_state.row_ids);
  EXPECT_EQ(feature_table.rows().size(), kMaxRows);

  ASSERT_EQ(read_all_rows(feature_table), model);
  const ReferenceModel change = generate_reference_model(random, kVocabularySize, 3000);
  add(model, change);
  feature_table.add(*make_entry_stream(change));
  ASSERT_EQ(read_all_rows(feature_table), model);
}

TEST(FeatureTable, KeepsTemporaryRowsWhenLoaderRaisesRowLimit) {
  constexpr int kWordCount = 2 * kVocabularySize;  // two load batches of distinct keys
  std::vector<Feature> features(kWordCount);
  std::map<std::uint64_t, std::string> expected_rows;
  for (int i = 0; i < kWordCount; ++i) {
    features[i].key = compute_word_key("w" + std::to_string(i));
    expected_rows[features[i].key] = pack({{0, i + 1}});
  }
  std::size_t batch_count = 0;
  FeatureTable feature_table([&](std::span<const std::uint64_t> keys, std::span<std::string> rows) {
    feature_table.set_max_rows(++batch_count == 1 ? 0 : SIZE_MAX);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      rows[i] = expected_rows.at(keys[i]);
    }
  });
  const std::span<const RowId> rows = feature_table.find_rows(features, scoring_state.row_ids);
  ASSERT_EQ(batch_count, 2U);
  for (std::size_t i = 0; i < features.size(); ++i) {
    ASSERT_EQ(feature_table.rows().get(rows[i]), expected_rows.at(features[i].key)) << i;
  }
}

TEST(FeatureTable, KeepsFrequentFeaturesWhenFull) {
  ReferenceModel model;
  std::vector<Feature> frequent;
  for (int i = 1; i <= kVocabularySize; ++i) {
    const std::string word = "w" + std::to_string(i);
    model[word] = {{0, i % 600 == 0 ? 50 : 1}};
    if (i % 600 == 0) {
      frequent.emplace_back().key = compute_word_key(word);
    }
  }
  std::size_t loaded_key_count = 0;
  FeatureTable feature_table(make_loader(model, loaded_key_count));
  read_all_rows(feature_table);
  loaded_key_count = 0;
  feature_table.find_rows(frequent, scoring_state.row_ids);
  EXPECT_EQ(loaded_key_count, 0U);
}

TEST(FeatureTable, DropsOnlyUnusedRowsWhenCompacted) {
  FeatureTable feature_table;
  const std::size_t before = feature_table.rows().size();
  feature_table.add(compute_word_key("w2"), pack({{1, 7}}));
  for (int i = 0; i < 1000; ++i) {
    feature_table.add(compute_word_key("w1"), pack({{0, 1}}));
  }
  FeatureTable compacted = std::move(feature_table).compact();
  EXPECT_EQ(compacted.rows().size(), before + 2);
  EXPECT_EQ(read_all_rows(compacted), (ReferenceModel{{"w1", {{0, 1000}}}, {"w2", {{1, 7}}}}));
}

// The home bucket of these keys is the first or the last. Key 0 also equals the key of an empty
// slot.
TEST(FeatureTable, FindsKeysThatCollide) {
  FeatureTable feature_table;
  std::vector<Feature> features(300);
  for (std::uint32_t i = 0; i < features.size(); ++i) {
    features[i].key = i % 2 == 0 ? i : 0 - std::uint64_t{i};
    feature_table.add(features[i].key, i % 3 == 2 ? "" : pack({{i, 1}}));
  }
  const std::span<const RowId> rows = feature_table.find_rows(features, scoring_state.row_ids);
  for (std::uint32_t i = 0; i < features.size(); ++i) {
    EXPECT_EQ(feature_table.rows().get(rows[i]), i % 3 == 2 ? "" : pack({{i, 1}})) << i;
  }
}

TEST(FeatureTable, GrowsEarlyForSortedKeys) {
  constexpr std::uint64_t kKeys = 100000;
  FeatureTable feature_table;
  for (std::uint64_t i = 0; i < kKeys / 50; ++i) {
    feature_table.add(i * (UINT64_MAX / kKeys), pack({{0, 2}}));
  }
  EXPECT_GT(feature_table.capacity(), kKeys / 2);
  EXPECT_LT(feature_table.capacity(), kKeys * 2);
}

TEST(FeatureTable, ImageAndItsCopyHaveTheSameRows) {
  Random random(4);
  ReferenceModel model = generate_reference_model(random, kVocabularySize, 3000);
  struct alignas(FeatureTable::kImageAlignment) Line {
    std::array<char, FeatureTable::kImageAlignment> bytes;
  };
  std::vector<Line> moved_image;
  {
    FeatureTable original;
    original.add(*make_entry_stream(model));
    std::vector<Line> image(original.view().get_image_bytes() / sizeof(Line) + 1);
    original.view().write_image(reinterpret_cast<char*>(image.data()));
    moved_image.assign(image.begin(), image.end());
  }
  const auto view = FeatureTable::View::from_image(reinterpret_cast<char*>(moved_image.data()));
  FeatureTable borrowed(view);
  const ReferenceModel original_model = model;
  EXPECT_EQ(read_all_rows(borrowed), model);

  FeatureTable copy = FeatureTable::copy(view);
  const ReferenceModel change = generate_reference_model(random, kVocabularySize, 3000);
  add(model, change);
  copy.add(*make_entry_stream(change));
  EXPECT_EQ(read_all_rows(copy), model);
  EXPECT_EQ(read_all_rows(borrowed), original_model);

  FeatureTable sum([&](auto keys, auto rows) {
    view.accumulate_rows(keys, rows);
    copy.view().accumulate_rows(keys, rows);
  });
  add(model, original_model);
  EXPECT_EQ(read_all_rows(sum), model);
}

TEST(FeatureTable, StoresEqualRowsOnce) {
  FeatureTable feature_table;
  const std::size_t before = feature_table.rows().size();
  for (int i = 0; i < 1000; ++i) {
    feature_table.add(compute_word_key(std::to_string(i)), pack({{0, 1 + i % 2}}));
  }
  EXPECT_EQ(feature_table.size(), 1000U);
  EXPECT_EQ(feature_table.rows().size(), before + 2);
}

}  // namespace
}  // namespace connotation::testing_model
