#include <gtest/gtest.h>

#include "unit/preprocess/preprocess_helpers.hpp"

namespace connotation::testing_preprocess {
namespace {

TEST(Links, UrlBecomesMarkerAndHost) {
  expect_outputs({
      {"See https://www.Example.com/great-deals?a=1#top.", "See _url _example_com ."},
      {"(http://jo:pw@a-b.example:80/sooo_good_/1/10)", "( _url _a_b_example)"},
      {"late...www.example.org, bit.ly/x", "late... _url _example_org, _url _bit_ly"},
      {"brokenhttp://t.co/x", "broken _url _t_co"},
      {"<https://example.com/путь>", "_url _example_com"},
      {"http://t.cn/a1很好", "_url _t_cn 很好"},
  });
  expect_unchanged({"Amazon.com is slow", "and/or", "http://"});
}

TEST(Links, AddressBecomesMarkerAndHost) {
  expect_outputs({
      {"Ask sooo.happy+1@mail.example!", "Ask _email _mail_example!"},
      {"Jo <mailto:jo@example.com?subject=great>", "Jo _email _example_com"},
  });
  expect_unchanged({"2@3.50", "me@home"});
}

TEST(Links, MentionIsOneToken) {
  expect_outputs(
      {{"@HappyPaws,@perfect.fit @sooo_good_", "at_HappyPaws, at_perfect.fit at_sooo_good_"}});
  expect_unchanged({"meet @5pm @ home"});
}

TEST(Links, HashtagIsSplitAtCapitalsAndUnderscores) {
  expect_outputs({
      {"#NeverAgain #USAirways #ILoveIt", "#Never Again #US Airways #I Love It"},
      {"#so_bad #ОченьПлохо", "#so bad #Очень Плохо"},
  });
  expect_unchanged({"#iPhone #DVDs #FAIL #1 C#"});
}

TEST(Links, OtherStepsDoNotRewriteUrls) {
  expect_unchanged({"http://aaab.example.shop/_a_/1/10 @sooo"},
                   select_step(PreprocessStep::spelling));
}

}  // namespace
}  // namespace connotation::testing_preprocess
