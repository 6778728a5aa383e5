#include <gtest/gtest.h>

#include <initializer_list>
#include <sstream>
#include <string>
#include <string_view>

#include "core/format/codec.hpp"
#include "unit/preprocess/preprocess_helpers.hpp"

namespace connotation::testing_preprocess {
namespace {

constexpr PreprocessSteps kEmail = select_step(PreprocessStep::email);

void expect_suffixes_removed(std::initializer_list<std::string_view> suffixes) {
  for (const std::string message : {"The lamp is broken.", "my lamp is broken"}) {
    for (const std::string_view suffix : suffixes) {
      EXPECT_EQ(apply_steps(message + std::string(suffix)), message) << "suffix: " << suffix;
    }
  }
}

TEST(Email, RemovesQuotedReplies) {
  expect_suffixes_removed({
      "\n> We hope\n>> you love it",
      "\n\nOn 4 Jan 2027, Shop wrote:\nWe hope you love it",
      "\r\n\r\nOn Mon, Jan 4, 2027 at 9:12 AM Shop <\r\nhelp@example.com> wrote:\r\n\r\n> Enjoy",
      "\nAm 04.01.2027 schrieb Shop:\n> Viel Spaß",
      "\nLe 4 janv. 2027, Shop a écrit :\n> Merci",
      "\n--- Original Message ---\nEnjoy",
      "\n\n________________\nFrom: Shop\nSent: Monday\n\nEnjoy",
      "<blockquote type=\"cite\">Enjoy<blockquote>it</blockquote>\n<p>a lot</p></blockquote>",
      "<blockquote class=gmail_quote>Enjoy</blockquote>",
      "<p>On 4 Jan, Shop wrote:</p><blockquote>Enjoy</blockquote>",
      "\nThanks,\nJo\n\nOn 4 Jan, Shop wrote:\n> ---- Forwarded message ----\n> Enjoy",
      " On Jan 4, 2027, Shop wrote: Enjoy",
      " On Monday, Shop wrote: Enjoy",
      "\nShop wrote on 4 Jan:\nEnjoy",
      " -----Original Message----- Enjoy",
      " From: Shop Sent: Monday Enjoy",
  });
}

TEST(Email, KeepsReplyBelowQuotation) {
  expect_outputs(
      {{"On 4 Jan, Shop wrote:\n> Is it fine?\nNo.\n> Why?\nIt broke.", "No.\n\nIt broke."}});
}

TEST(Email, KeepsBlockquoteOfWebPage) {
  expect_outputs({
      {"<h3>Lamp</h3><blockquote>It broke.</blockquote>", "Lamp.\n\nIt broke."},
      {"<p>Jo wrote:</p><blockquote cite=x>It broke.</blockquote>", "Jo wrote:\n\nIt broke."},
  });
}

// Replaces each run of whitespace in the output with one space.
std::string filter_and_join(const std::string& text) {
  std::istringstream words(apply_steps(text));
  std::string result;
  for (std::string word; words >> word;) {
    result += (result.empty() ? "" : " ") + word;
  }
  return result;
}

TEST(Email, KeepsForwardedMessage) {
  const std::string message =
      "From: Jo <jo@example.com>\nDate: 4 Jan 2027 09:12\nSubject: Lamp!\nTo: Shop\n\nHello,\n"
      "It broke.\nThanks,\nJo\n\nOn 3 Jan, Shop wrote:\nEnjoy";
  const std::string separator = "---------- Forwarded message ---------\n";
  EXPECT_EQ(filter_and_join(message), "Lamp! It broke.");
  EXPECT_EQ(filter_and_join(separator + message), "Lamp! It broke.");
  EXPECT_EQ(filter_and_join("Yours?\nBest,\nAl\n\n" + separator + message),
            "Yours? Lamp! It broke.");
  EXPECT_EQ(filter_and_join("Look.\nThis e-mail is confidential.\n" + separator + message),
            "Look. Lamp! It broke.");
  EXPECT_EQ(filter_and_join("FYI.\n-----Original Message-----\n" + message),
            "FYI. Lamp! It broke.");
  EXPECT_EQ(filter_and_join("See below.\n\n" + message), "See below. Lamp! It broke.");
  for (const std::string text : {
           "Look.\n\nBegin forwarded message:\n\n> From: Jo\n> Date: today\n> It broke.",
           "Look.\n\n> Begin forwarded message:\n>\n> It broke.",
           "Look.<blockquote type=cite>Begin forwarded message:<br>It broke.</blockquote>",
           "Fwd: lamp\n> It broke.",
           "Look. ---- Forwarded message ---- From: Jo Date: today It broke.",
           "From: Jo Sent: Monday It broke.\nLook.",
       }) {
    EXPECT_NE(apply_steps(text).find("It broke."), std::string::npos) << text;
  }
}

TEST(Email, RemovesSignOffsAndSignatures) {
  expect_suffixes_removed({
      " Thanks, Jo",
      " Best regards, Jo Berg",
      " Sent from my iPhone",
      " Best regards,\nJo Berg\nHappy Ltd",
      "\nthanks, jo",
      "\nThank you!",
      "\nThanks Jo",
      "\n\nThanks and kind regards,\n\nDr. Jo O'Neil-Berg\nHappy Ltd",
      "\ncheers\njo",
      "\nLooking forward to your reply.\nYours sincerely\nJo",
      "\nMit freundlichen Grüßen\nJo Berg",
      "\nStay safe,\nJo",
      "\n-- \nWe love our customers",
      "\n\nJo Berg\nHead of Happiness\nTel: 020 7946 0000",
      "\n-----\nJo Berg\nwww.example.com",
      "\n\nGet Outlook for Android",
  });
}

TEST(Email, RemovesGreetingAndKeepsPostscript) {
  expect_outputs(
      {{"Good morning,\nIt broke.\nBest,\nJo\nPS: Refund it.", "It broke.\n\nPS: Refund it."}});
}

TEST(Email, RemovesDisclaimers) {
  expect_suffixes_removed({
      "\nThis e-mail is confidential.",
      " This e-mail is intended only for the named person.",
      " This message and its attachments are confidential. Delete it.",
      "\n\nIf you received this in error, please\nnotify the sender.",
      "\n\nAny views expressed are solely those of the author.",
      "\n\nTo unsubscribe from these emails, click here.",
      " Thanks, Jo DISCLAIMER: The contents are privileged and confidential.",
  });
  expect_outputs({{"CAUTION: This email is from an external sender.\nIt broke.", "It broke."}});
}

// The search for either end of the sentence reaches its limit inside the run of symbols.
TEST(Email, DisclaimerLimitsSplitNoCodePoint) {
  std::string symbols;
  for (int i = 0; i < 150; ++i) {
    symbols += "€£";
  }
  const auto expect_valid_result = [](std::initializer_list<std::string_view> parts) {
    std::string text;
    for (const std::string_view part : parts) {
      text += part;
    }
    PreprocessBuffer buffer;
    const std::string_view result = preprocess_text(text, PreprocessSteps::all(), buffer);
    EXPECT_EQ(result.find("confidential"), std::string_view::npos);
    EXPECT_NO_THROW(check_utf8(result));
  };
  constexpr std::string_view kDisclaimer = "This email is confidential";
  for (std::string padding; padding.size() < 5; padding += ";") {
    expect_valid_result({"Broken ", symbols, padding, kDisclaimer});
    expect_valid_result({"Broken.\n", kDisclaimer, padding, symbols});
  }
}

TEST(Email, RemovesBase64AndMimeHeaders) {
  const std::string line =
      "TWFuIGlzIGRpc3Rpbmd1aXNoZWQsIG5vdCBvbmx5IGJ5IGhpcyByZWFzb24sIGJ1dCBieSB0aGlz";
  expect_suffixes_removed({
      " " + line,
      "\n--boundary_0001\nContent-Type: image/png\n\n" + line + "\r\n" + std::string(76, 'A') +
          "\r\nZW5k\r\n",
  });
  EXPECT_EQ(apply_steps("Before " + line + " after"), "Before  after");
}

TEST(Email, KeepsContentThatResemblesBoilerplate) {
  expect_unchanged(
      {
          "It arrived.\nThanks!\nBut it is still broken.",
          "It arrived.\nThanks for nothing",
          "Great flight. Thanks Acme",
          "Help.\nThis email is to say that you leaked my confidential data.",
          "Help.\nThe recipient never got the money.",
          "It failed.\nSent from my account twice",
          "Trip:\nFrom: London\nTo: Paris",
          "Late again\n>:(\n>5 hours",
          "Pros:\nBest\nvalue in town",
      },
      kEmail);
}

TEST(Email, KeepsTextThatHasNothingElse) {
  expect_unchanged({"> Only a quotation", "Thanks,\nJo", "@shop Thanks, Jo",
                    "This email is confidential.", "Sent from my iPhone"},
                   kEmail);
}

}  // namespace
}  // namespace connotation::testing_preprocess
