#include <gtest/gtest.h>

#include "unit/preprocess/preprocess_helpers.hpp"

namespace connotation::testing_preprocess {
namespace {

TEST(Elongation, ShortensRunsToOneOrTwoLetters) {
  expect_outputs({
      {"sooo goooood", "so good"},
      {"Greeeeat, tooo sloooow", "Great, too slow"},
      {"REEEAAALLLY feeeeling gooodddd", "REALLY feeling good"},
      {"оооочень schöööön มากกกก", "очень schön มาก"},
  });
  expect_unchanged({"AAA VIII www fff000 1000 ...", "哈哈哈哈"});
}

TEST(Spelling, InsertsSpaceAfterPeriod) {
  expect_outputs({
      {"Used twice.Broke.never again.I quit", "Used twice. Broke. never again. I quit"},
      {"плохо.Не советую", "плохо. Не советую"},
  });
  expect_unchanged({"e.g. the U.S.A. or Ph.D.", "report.pdf 3.5 example.co.uk"});
}

TEST(Spelling, SplitsFrenchElision) {
  expect_outputs({{"L'hôtel qu’il n'était pas d’accord", "L hôtel qu il n était pas d accord"}});
  expect_unchanged({"aujourd'hui o'clock I'm y'all ma'am 'apple'"});
}

TEST(Spelling, RemovesArabicMarks) { expect_outputs({{"جَمِيـــلٌ هٰذا", "جميل هذا"}}); }

TEST(Emoji, RemovesModifiersAndReplacesShortcodes) {
  expect_outputs({
      {"👍🏽 🤦🏿\u200d♂\ufe0f 👩\u200d💻", "👍 🤦 👩💻"},
      {":+1::skin-tone-2: done:tada::Rage: :100:", "👍 done🎉😡 💯"},
  });
  expect_unchanged({"10:100:1 key:id:7 :no_such_name: std::thread::id :)"});
}

TEST(Ratings, BecomeOneOfThreeTokens) {
  expect_outputs({
      {"1/10", "low_rating"},
      {"2/5; 3/5, 3.5/5, 85/100", "low_rating; middle_rating, high_rating, high_rating"},
      {"I give this one 3/10 and no more", "I give this one low_rating and no more"},
      {"Staff: 2/5. Awful, 1/10!", "Staff: low_rating. Awful, low_rating!"},
      {"It is a 7/10.", "It is a high_rating."},
      {"1/10 would not return", "low_rating would not return"},
      {"great soup 10/10", "great soup high_rating"},
      {"6 out of 10 would return", "middle_rating would return"},
      {"9/10 https://example.com", "high_rating _url _example_com"},
      {"Two out of five stars", "low_rating"},
      {"4 stars out of 10", "low_rating"},
      {"Zero stars.Awful", "low_rating . Awful"},
      {"a 5-star meal", "a high_rating meal"},
      {"★☆☆☆☆ ★★★☆☆ ⭐\ufe0f⭐\ufe0f⭐\ufe0f⭐\ufe0fnice", "low_rating middle_rating high_rating nice"},
      {"Food: ★", "Food: low_rating"},
  });
}

TEST(Ratings, DayAndMonthStayWithoutRatingContext) {
  expect_unchanged({"My flight is 3/10.", "I called 4/5 and nobody came", "3/10: parcel lost",
                    "3/10 I wrote again", "It arrived 5/5", "Ordered: 3/10", "as of 2/10",
                    "the 3/10 invoice", "My order (3/10) is late", "on 3/10, 4/10.",
                    "Give up. Booking 3/10 failed"});
}

TEST(Ratings, DatesFractionsAndOrnamentsStay) {
  expect_unchanged({"1/10/2024 2024/1/10 01/10 12/10", "due 3/10, on 4/5", "1/2 3/4 24/7 $5/10",
                    "1/5 of it", "9 out of 10 dentists", "the two stars of the film", "5 starters",
                    "★ Sale ★", "☆★☆★☆"});
}

}  // namespace
}  // namespace connotation::testing_preprocess
