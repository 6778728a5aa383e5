#include "core/format/entry_stream.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

TEST(EntryStream, MergeMatchesReferenceSum) {
  Random random(2);
  for (int stream_count = 0; stream_count < 8; ++stream_count) {
    ReferenceModel expected;
    std::vector<EntryStreamPtr> streams;
    for (int i = 0; i < stream_count; ++i) {
      const ReferenceModel table = generate_reference_model(random, 100, 60 * i, 2);
      add(expected, table);
      streams.push_back(make_entry_stream(table));
    }
    EXPECT_EQ(read_reference_model(merge_streams(std::move(streams))), expected) << stream_count;
  }
}

// Merges entries of one key, given as text and count. Returns "text=count", or "" for no entry.
std::string merge_terms(const std::vector<std::pair<std::string_view, std::int64_t>>& terms,
                        ZeroSumPolicy policy) {
  std::vector<EntryStreamPtr> streams;
  streams.reserve(terms.size());
  for (const auto& term : terms) {
    streams.push_back(make_callback_stream([text = term.first, row = pack({{0, term.second}}),
                                            is_first = true](FeatureEntry& entry) mutable {
      entry = {1, FeatureType::word, text, row};
      return std::exchange(is_first, false);
    }));
  }
  const EntryStreamPtr sum = merge_streams(std::move(streams), policy);
  const FeatureEntry* entry = sum->next();
  return entry != nullptr ? std::string(entry->text) + "=" + std::to_string(unpack(entry->row)[0])
                          : "";
}

TEST(EntryStream, MergeTakesTextFromAnyTerm) {
  EXPECT_EQ(merge_terms({{"", 1}, {"a", 1}, {"", 1}}, ZeroSumPolicy::omit), "a=3");
  EXPECT_EQ(merge_terms({{"", 1}, {"", 1}}, ZeroSumPolicy::omit), "=2");
}

TEST(EntryStream, MergeKeepsTextOfZeroSumOnRequest) {
  EXPECT_EQ(merge_terms({{"", -1}, {"a", 1}}, ZeroSumPolicy::keep_text), "a=0");
  EXPECT_EQ(merge_terms({{"", -1}, {"", 1}}, ZeroSumPolicy::keep_text), "");
  EXPECT_EQ(merge_terms({{"", -1}, {"a", 1}}, ZeroSumPolicy::omit), "");
}

TEST(EntryStream, TransformOmitsEmptyRows) {
  const auto keep_column_one = [](SparseRow row, SparseRowWriter& out) {
    out.add(1, unpack(row)[1]);
  };
  const ReferenceModel table{{"a", {{0, 1}}}, {"b", {{0, 2}, {1, 3}}}};
  EXPECT_EQ(read_reference_model(transform_stream(make_entry_stream(table), keep_column_one)),
            (ReferenceModel{{"b", {{1, 3}}}}));
}

}  // namespace
}  // namespace connotation::testing_model
