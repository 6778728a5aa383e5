#include "core/text/sentences.hpp"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace connotation {
namespace {

// Returns the sentences of `text`, separated by "|".
std::string join_sentences(std::string_view text, const std::string& locale = "") {
  std::string joined;
  for_each_sentence(text, locale, [&](std::string_view sentence) {
    joined.append(joined.empty() ? "" : "|").append(sentence);
  });
  return joined;
}

TEST(Sentences, SplitsInAnyLetterCase) {
  EXPECT_EQ(join_sentences("Great hotel. Rude staff."), "Great hotel.|Rude staff.");
  EXPECT_EQ(join_sentences("great job.  rude staff. "), "great job.|rude staff.");
  EXPECT_EQ(join_sentences("GREAT HOTEL. RUDE STAFF"), "GREAT HOTEL.|RUDE STAFF");
  EXPECT_EQ(join_sentences("i gave it 5. she didn't. ça va"), "i gave it 5.|she didn't.|ça va");
  EXPECT_EQ(join_sentences("всё отлично. номер грязный", "ru"), "всё отлично.|номер грязный");
  EXPECT_EQ(join_sentences("The food was OK. The room was not"),
            "The food was OK.|The room was not");
}

TEST(Sentences, ContinuesAfterAbbreviation) {
  for (const char* const text :
       {"Dr. Lee was kind", "dr. lee was kind", "MRS. LEE WAS KIND",
        "we waited (approx. two hours)", "noisy, e.g. at 3 a.m. and later",
        "towels, soap etc. were missing", "j. lee paid 2.5 times that", "well... maybe", "."}) {
    EXPECT_EQ(join_sentences(text), text);
  }
  EXPECT_EQ(join_sentences("We left at 3 p.m. The taxi was late"),
            "We left at 3 p.m.|The taxi was late");
}

}  // namespace
}  // namespace connotation
