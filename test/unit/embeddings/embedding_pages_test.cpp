#include <gmock/gmock.h>
#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "core/common/error.hpp"
#include "core/embeddings/embedding_pages.hpp"

namespace connotation {
namespace {

struct StoredSet {
  std::vector<std::string> pages;
  EmbeddingPageWriter writer{
      [this](std::string_view page, std::uint32_t /*page_number*/) { pages.emplace_back(page); }};

  EmbeddingSet read() {
    const EmbeddingHeader header = EmbeddingHeader::parse(writer.finish().serialize());
    std::size_t next_index = 0;
    return read_embedding_pages(header, [&] {
      return next_index < pages.size() ? std::string_view(pages[next_index++]) : std::string_view();
    });
  }
};

float get_first_component(const EmbeddingSet& set, std::string_view token) {
  const QuantizedVector vector = set.get_vector(set.find_token(token).value_or(0));
  return static_cast<float>(vector.values[0]) * vector.scale;
}

// Adds enough vectors for three pages, and returns them.
std::vector<std::vector<float>> add_random_vectors(StoredSet& stored) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> distribution(-2, 2);
  std::vector<std::vector<float>> vectors(600, std::vector<float>(kMaxEmbeddingDimensions));
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    std::generate(vectors[i].begin(), vectors[i].end(), [&] { return distribution(random); });
    stored.writer.add("w" + std::to_string(i), vectors[i]);
  }
  return vectors;
}

TEST(EmbeddingPages, RoundTripIsWithinHalfQuantizationStep) {
  StoredSet stored;
  const std::vector<std::vector<float>> vectors = add_random_vectors(stored);
  const EmbeddingSet set = stored.read();
  EXPECT_EQ(stored.pages.size(), 3);
  ASSERT_EQ(set.get_token_count(), vectors.size());
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    ASSERT_EQ(set.find_token("w" + std::to_string(i)), i);
    const auto [values, scale] = set.get_vector(i);
    for (std::size_t j = 0; j < values.size(); ++j) {
      ASSERT_NEAR(values[j] * scale, vectors[i][j], 1.001 / 127);
    }
  }
}

TEST(EmbeddingPages, ThrowsOnMissingOrChangedPage) {
  for (const int fault : {0, 1, 2}) {
    StoredSet stored;
    add_random_vectors(stored);
    stored.writer.finish();
    if (fault == 0) {
      stored.pages[1][100] ^= 1;
    } else {
      stored.pages.erase(stored.pages.begin() + fault);
    }
    EXPECT_THAT([&] { stored.read(); },
                testing::Throws<Error>(testing::Field(&Error::code, ErrorCode::corrupt_data)));
  }
}

TEST(EmbeddingPages, PrefersNormalizedSpellingThenFirst) {
  StoredSet stored;
  float component = 0;
  for (const char* token : {"Apple", "apple", "APPLE", "Paris", "PARIS", "\uFEFFzero\r"}) {
    stored.writer.add(token, std::vector{++component});
  }
  const EmbeddingSet set = stored.read();
  EXPECT_EQ(set.get_token_count(), 3);
  EXPECT_FLOAT_EQ(get_first_component(set, "apple"), 2);
  EXPECT_FLOAT_EQ(get_first_component(set, "paris"), 4);
  EXPECT_FLOAT_EQ(get_first_component(set, "zero"), 6);
}

TEST(EmbeddingPages, StoresZeroAndSubnormalVectorsAsZero) {
  StoredSet stored;
  stored.writer.add("zero", std::vector{0.0F});
  stored.writer.add("tiny", std::vector{1e-44F});
  const EmbeddingSet set = stored.read();
  EXPECT_EQ(get_first_component(set, "zero"), 0);
  EXPECT_EQ(get_first_component(set, "tiny"), 0);
}

}  // namespace

}  // namespace connotation
