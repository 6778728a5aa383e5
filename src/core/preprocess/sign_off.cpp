#include "core/preprocess/sign_off.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/common/ranges.hpp"
#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

constexpr std::size_t kMaxSignOffBytes = 80;
constexpr std::size_t kMaxNameBytes = 40;
constexpr int kMaxNameWords = 4;
constexpr int kMaxSignatureLines = 12;
constexpr int kMaxContactLines = 4;

constexpr WordSet kGreetingWords("bonjour dear greetings hallo hello hey hi hiya hola");
constexpr WordSet kTimesOfDay("afternoon day evening morning");

// A sign-off consists of these words, and has at least one of the first set.
constexpr WordSet kSignOffKeywords(
    "appreciated atentamente best blessings br care cheers cordialement cordially day evening "
    "faithfully forward gracias gratefully gruss lg merci mfg regards respectfully rgds saludos "
    "saluti sincerely soon thank thanking thanks thankyou thx tia truly vg warmly weekend wishes "
    "yours");
constexpr WordSet kSignOffFillers(
    "a advance again all and anticipation any assistance attention consideration cordiali for from "
    "good great have hearing help i in into kind kindest look looking lot lovely many matter much "
    "nice of patience prompt quick reply response so speak support take talk the this time to "
    "understanding us very warm warmest with wonderful you your");

// The keywords that mark a sign-off even without a comma after it.
constexpr WordSet kUnambiguousKeywords(
    "atentamente cheers cordialement cordially faithfully mfg regards respectfully rgds saludos "
    "sincerely thank thanks thx warmly wishes yours");

// Capitalized words that start a sentence and are not a name.
constexpr WordSet kNonNames(
    "again also and anyway but for however i it my no not now please so still that this we you");

constexpr std::array<std::string_view, 11> kFooterPrefixes{
    "sent from my ",   "sent from mail", "sent from outlook", "sent from yahoo",
    "sent from gmail", "sent via ",      "sent with ",        "get outlook for",
    "von meinem ",     "envoyé de mon ", "enviado desde mi "};

// Returns the number of capitalized words in `range`, or 0 if it has anything else.
int count_name_words(TextView text, ByteRange range) {
  if (range.size() > kMaxNameBytes || kNonNames.contains(text[text.get_next_word(range.begin)])) {
    return 0;
  }
  int word_count = 0;
  for (std::size_t offset = range.begin; offset < range.end; ++word_count) {
    if (!is_uppercase_letter(text.get_code_point(offset)) || word_count == kMaxNameWords) {
      return 0;
    }
    offset = text.skip_code_points(offset, is_alphabetic, range.end);
    if (is_one_of(text[offset], "-'")) {
      offset = text.skip_code_points(offset + 1, is_alphabetic, range.end);
    }
    offset = text.skip(offset + (text[offset] == '.' ? 1 : 0), is_blank, range.end);
  }
  return word_count;
}

// Whether `range` is a name, optionally followed by a role, as in "Jo Berg, Accounts".
bool is_signer(TextView text, ByteRange range) {
  if (range.size() > kMaxSignOffBytes) {
    return false;
  }
  const std::size_t begin = text.skip(
      range.begin, [](char byte) { return is_one_of(byte, "-~* "); }, range.end);
  const std::size_t end = text.skip(
      begin, [](char byte) { return !is_one_of(byte, ",|(<*"); }, range.end);
  const std::size_t name_bytes = std::min(text[{begin, end}].find(" - "), end - begin);
  const bool continues_sentence = text[end] == ',' && is_lower(text[text.skip(end + 1, is_blank)]);
  return count_name_words(text, {begin, begin + name_bytes}) > 0 && !continues_sentence;
}

struct SignOff {
  std::size_t end = kNotFound;  // after the phrase and its punctuation
  bool is_unambiguous = false;
  bool ends_with_comma = false;
};

// Matches the longest sign-off phrase at the start of `range`.
SignOff match_sign_off(TextView text, ByteRange range) {
  SignOff sign_off;
  bool has_keyword = false;
  for (std::size_t offset = range.begin; offset < range.end;) {
    const ByteRange word{offset, text.skip(offset, is_alpha, range.end)};
    if (kSignOffKeywords.contains(text[word])) {
      has_keyword = true;
      sign_off.is_unambiguous |= kUnambiguousKeywords.contains(text[word]);
    } else if (!kSignOffFillers.contains(text[word])) {
      break;
    }
    offset = text.skip(
        word.end, [](char byte) { return is_one_of(byte, " ,.!&/-"); }, range.end);
    sign_off.ends_with_comma = text[word.end] == ',';
    sign_off.end = has_keyword ? offset : kNotFound;
  }
  return sign_off;
}

bool is_footer(TextView text, ByteRange range) {
  // A footer starts with the capital of its prefix and names a device, which "Sent from my account
  // twice" does not.
  return range.size() <= kMaxSignOffBytes && is_one_of(text[range.begin], "EGSV") &&
         ranges::any_of(kFooterPrefixes, [&](std::string_view prefix) {
           if (!text.matches(range.begin, prefix)) {
             return false;
           }
           const std::string_view rest = text[range].substr(std::min(prefix.size(), range.size()));
           return rest.find(' ') == kNotFound || ranges::any_of(rest, is_upper) ||
                  rest.starts_with("mobile");
         });
}

// Whether `line` has a telephone number or an address on the Internet.
bool has_contact_details(std::string_view line) {
  constexpr int kMinTelephoneDigits = 7;
  return line.find('@') != kNotFound || line.find("www.") != kNotFound ||
         line.find(" | ") != kNotFound ||
         (ranges::count_if(line, is_digit) >= kMinTelephoneDigits &&
          ranges::count_if(line, is_lower) < 2 * kMinTelephoneDigits);
}

bool precedes_contact_details(TextView text, ByteRange line) {
  for (int i = 0; i < kMaxContactLines; ++i) {
    line = text.get_next_line(line.end);
    if (line.empty() || line.size() > kMaxSignOffBytes || is_one_of(text[line.end - 1], "!?")) {
      return false;
    }
    if (has_contact_details(text[line])) {
      return true;
    }
  }
  return false;
}

// Whether `line` may be the first below a sign-off.
bool can_follow_sign_off(TextView text, ByteRange line) {
  const bool is_lowercase_name =
      line.size() <= kMaxNameBytes && text.skip(line.begin, is_alpha_or_non_ascii) == line.end;
  return line.empty() || is_lowercase_name || is_one_of(text[line.begin], ">-_") ||
         is_signer(text, line) || is_footer(text, line);
}

bool follows_sentence_end(TextView text, std::size_t offset) {
  return is_one_of(text[text.skip_back(offset, is_space) - 1], ".!?\n");
}

// Returns the first offset that satisfies `predicate` and starts a capitalized word in the last
// kMaxSignOffBytes of the line that ends at `end`, or kNotFound. The first word is not tested.
template <typename Predicate>
std::size_t find_capitalized_word(TextView text, std::size_t end, Predicate predicate) {
  const std::size_t begin = text.skip_back(
      end, [](char byte) { return byte != '\n'; }, subtract_saturating(end, kMaxSignOffBytes));
  for (std::size_t offset = begin + 1; offset < end; ++offset) {
    if (is_upper(text[offset]) && is_space(text[offset - 1]) && predicate(offset)) {
      return offset;
    }
  }
  return kNotFound;
}

// Whether the sign-off that starts at `offset` extends to the end of the text.
bool is_trailing_sign_off(TextView text, std::size_t offset) {
  const ByteRange rest{offset, text.size()};
  if (is_footer(text, rest)) {
    return true;
  }
  const SignOff sign_off = match_sign_off(text, rest);
  if (sign_off.end == kNotFound || !is_signer(text, {sign_off.end, rest.end})) {
    return false;
  }
  // Without the comma, as in "Thanks Jo", the name is usually that of the addressee.
  const bool is_thanks = text.matches(offset, "th");
  return sign_off.ends_with_comma ||
         (sign_off.is_unambiguous && follows_sentence_end(text, offset) && !is_thanks);
}

}  // namespace

bool contains_word(TextView text, ByteRange range) {
  const auto is_word_byte = [](char byte) { return is_alnum(byte) || !is_ascii(byte); };
  for (std::size_t offset = range.begin, count = 0;; check_interrupt_at(count++)) {
    offset = text.skip(
        offset, [&](char byte) { return !is_word_byte(byte); }, range.end);
    if (offset == range.end || text[offset - 1] != '@') {
      return offset < range.end;
    }
    offset = text.skip(
        offset, [](char byte) { return !is_space(byte); }, range.end);
  }
}

bool is_greeting(TextView text, ByteRange line) {
  ByteRange word = text.get_next_word(line.begin);
  if (line.size() > kMaxNameBytes || line.end == text.size()) {
    return false;
  }
  if (text.equals(word, "good")) {
    word = text.get_next_word(word.end);
    if (!kTimesOfDay.contains(text[word])) {
      return false;
    }
  } else if (!kGreetingWords.contains(text[word])) {
    return false;
  }
  const std::size_t end = line.end - (is_one_of(text[line.end - 1], ",:!.") ? 1 : 0);
  const ByteRange addressee{text.skip(word.end, is_blank, end), end};
  return addressee.empty() || count_name_words(text, addressee) > 0 ||
         (text[end] == ',' && is_alpha(text[addressee.begin]) &&
          ranges::count(text[addressee], ' ') <= 2);
}

bool is_horizontal_rule(TextView text, ByteRange line) {
  return line.size() >= 3 &&
         text.skip(line.begin, [](char byte) { return is_one_of(byte, "-_="); }) == line.end;
}

bool starts_signature(TextView text, ByteRange line, bool starts_paragraph) {
  if (line.size() > kMaxSignOffBytes) {
    return false;
  }
  if (text[line] == "--" || is_footer(text, line)) {
    return true;
  }
  if (is_horizontal_rule(text, line)) {
    const ByteRange next = text.get_next_line(line.end);
    return is_signer(text, next) && precedes_contact_details(text, next);
  }
  const SignOff sign_off = match_sign_off(text, line);
  if (sign_off.end == line.end) {
    // "Best" or "Good day" is a sign-off only with a comma or above a name.
    const ByteRange next = text.get_next_line(line.end);
    if (next.empty()) {
      return sign_off.is_unambiguous || sign_off.ends_with_comma;
    }
    return can_follow_sign_off(text, next) || match_sign_off(text, next).end == next.end ||
           (sign_off.ends_with_comma && next.size() <= kMaxNameBytes);
  }
  if (sign_off.end != kNotFound && (sign_off.is_unambiguous || sign_off.ends_with_comma) &&
      is_signer(text, {sign_off.end, line.end})) {
    return true;
  }
  if (sign_off.ends_with_comma && sign_off.is_unambiguous && sign_off.end != kNotFound &&
      text.skip(sign_off.end, is_lower) == text.size()) {
    return true;  // thanks, jo
  }
  // Any short phrase with a comma above a name is a sign-off, in any language.
  const bool is_phrase = line.size() <= kMaxNameBytes && is_upper(text[line.begin]) &&
                         ranges::count(text[line], ' ') < kMaxNameWords;
  if (is_phrase && (text[line.end - 1] == ',' || text[line].find("Grü") != kNotFound)) {
    return count_name_words(text, text.get_next_line(line.end)) > 0;
  }
  return starts_paragraph && is_phrase && count_name_words(text, line) >= 2 &&
         precedes_contact_details(text, line);
}

std::size_t find_sign_off_above(TextView text, ByteRange line) {
  if (count_name_words(text, line) == 0) {
    return kNotFound;
  }
  const std::size_t end = text.skip_back(line.begin, is_space);
  return find_capitalized_word(text, end, [&](std::size_t offset) {
    const SignOff sign_off = match_sign_off(text, {offset, end});
    return sign_off.end == end && (sign_off.ends_with_comma ||
                                   (sign_off.is_unambiguous && follows_sentence_end(text, offset) &&
                                    text.skip(line.end, is_space) == text.size()));
  });
}

std::size_t find_signature_end(TextView text, ByteRange line) {
  for (int i = 0; i < kMaxSignatureLines && !line.empty(); ++i) {
    const std::size_t previous_end = line.end;
    line = text.get_next_line(line.end);
    if (text.matches(line.begin, "p.s") || text.equals(text.get_next_word(line.begin), "ps")) {
      return previous_end;
    }
    if (text[line.end - 1] == ':' || text.matches(line.begin, "from:")) {
      break;  // the header of a quoted message, whose postscript is not the sender's
    }
  }
  return text.size();
}

std::size_t find_trailing_sign_off(TextView text) {
  text = TextView(text[{0, text.skip_back(text.size(), is_space)}]);
  // The last word of a name or of a device has a capital.
  const std::size_t end = text.size() - (text[text.size() - 1] == '.' ? 1 : 0);
  const std::size_t last_word =
      text.skip_back(end, [](char byte) { return is_lower(byte) || !is_ascii(byte); });
  if (!is_upper(text[last_word - 1])) {
    return kNotFound;
  }
  const std::size_t begin = find_capitalized_word(
      text, last_word, [&](std::size_t offset) { return is_trailing_sign_off(text, offset); });
  return begin != kNotFound && contains_word(text, {0, begin}) ? text.skip_back(begin, is_space)
                                                               : kNotFound;
}

}  // namespace connotation::preprocess
