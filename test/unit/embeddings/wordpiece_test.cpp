#include <gmock/gmock.h>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/embeddings/wordpiece.hpp"

namespace connotation {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

using PieceSet = std::set<std::string, std::less<>>;

std::vector<std::string> split(std::string_view word, const PieceSet& vocabulary,
                               int* lookup_count = nullptr) {
  std::vector<std::string> pieces;
  const auto lookup = [&](std::string_view token) -> const std::string* {
    if (lookup_count != nullptr) {
      ++*lookup_count;
    }
    const auto found = vocabulary.find(token);
    return found == vocabulary.end() ? nullptr : &*found;
  };
  split_word(word, lookup, [&](const std::string& piece) { pieces.push_back(piece); });
  return pieces;
}

TEST(WordPiece, TakesLongestMatchFirst) {
  const PieceSet vocabulary{"un", "u", "##aff", "##a", "##able", "##n", "able"};
  EXPECT_THAT(split("unaffable", vocabulary), ElementsAre("un", "##aff", "##able"));
  EXPECT_THAT(split("able", vocabulary), ElementsAre("able"));
}

TEST(WordPiece, DropsRunThatCannotBeSplitCompletely) {
  EXPECT_THAT(split("catalog", {"cat", "log"}), IsEmpty());
  EXPECT_THAT(split("catalog's", {"cat", "'", "s"}), ElementsAre("'", "s"));
}

TEST(WordPiece, StartsRunAtPunctuation) {
  EXPECT_THAT(split("don't", {"don", "'", "t", "##t"}), ElementsAre("don", "'", "t"));
  EXPECT_THAT(split("don't", {"don", "don't"}), ElementsAre("don't"));
}

TEST(WordPiece, StripsOnlyDiacriticsThatVocabularyLacks) {
  EXPECT_THAT(split("cafés", {"cafe", "caf", "##s"}), ElementsAre("cafe", "##s"));
  EXPECT_THAT(split("cafés", {"cafe", "caf", "##é", "##s"}), ElementsAre("caf", "##é", "##s"));
}

TEST(WordPiece, SplitsUnspacedScriptsWithoutPrefix) {
  EXPECT_THAT(split("服务员", {"服务", "服", "员"}), ElementsAre("服务", "员"));
  EXPECT_THAT(split("服务员", {"服", "员"}), ElementsAre("服", "员"));
  EXPECT_THAT(split("อร่อยมาก", {"อร่อย", "มาก"}), ElementsAre("อร่อย", "มาก"));
}

TEST(WordPiece, BoundsWorkOnLongWord) {
  const PieceSet vocabulary{"a", "##a"};
  EXPECT_EQ(split(std::string(kMaxPiecesPerWord, 'a'), vocabulary).size(), kMaxPiecesPerWord);
  int lookup_count = 0;
  EXPECT_THAT(split(std::string(128, 'a'), vocabulary, &lookup_count), IsEmpty());
  EXPECT_LE(lookup_count, 1 + (kMaxPiecesPerWord + 1) * kMaxPieceBytes);
}

TEST(WordPiece, NormalizesTokensAsTokenizerDoes) {
  EXPECT_EQ(normalize_embedding_token("Straße"), "strasse");
  EXPECT_EQ(normalize_embedding_token("##ING"), "##ing");
  EXPECT_EQ(normalize_embedding_token("don’t"), "don't");
  EXPECT_EQ(normalize_embedding_token("##务"), "务");
  EXPECT_EQ(normalize_embedding_token("new york"), "");
  EXPECT_EQ(normalize_embedding_token(std::string(129, 'a')), "");
}

}  // namespace

}  // namespace connotation
