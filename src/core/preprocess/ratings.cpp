#include "core/preprocess/ratings.hpp"

#include <array>
#include <optional>
#include <string_view>

#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

// Thresholds on the score as a percentage of the scale: 2/5 is low and 7/10 is high.
constexpr int kMaxLowPercent = 40;
constexpr int kMinHighPercent = 70;

constexpr std::size_t kMaxDigits = 3;
constexpr std::size_t kMaxWordBytes = 6;  // longer than "seven" and "stars"

constexpr std::array<std::string_view, 11> kNumberWords{
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"};

// Words that precede a date, a position or a count, and not a rating.
constexpr WordSet kDatePrefixes(
    "after arrival before between bought by date dated day deadline departure due episode eta exp "
    "expires fri friday from mon monday on page paid part sat saturday sent since size step sun "
    "sunday through thru thu thurs thursday til till today tomorrow tue tues tuesday until wed "
    "wednesday week yesterday");

// Words that mark "3/10" as a rating: up to kMaxCueDistance words before it, directly before it at
// the end of a clause, and directly after it.
constexpr WordSet kRatingCues(
    "deserve deserves gave give gives giving grade overall rate rated rating score scored scores "
    "verdict");
constexpr WordSet kRatingPrefixes(
    "a acting an experience film food maybe movie plot quality solid strong taste value vote weak");
constexpr WordSet kRatingSuffixes("http https rating recommend recommended score would wouldn");
constexpr std::size_t kMaxCueDistance = 4;

constexpr WordSet kDeterminers("all both her his its other the their these those whose");

// Words that follow a fraction or a date.
constexpr WordSet kFractionSuffixes(
    "am are at children cup flight full have inch men mile of people pm tank th were women");
// Any other word that ends in "s" is taken for a plural, as in "9 out of 10 dentists".
constexpr WordSet kSingularWords(
    "always as does https is its perhaps plus points thanks this was yes");

struct Number {
  int tenths;
  std::size_t end;
};

// Parses "7", "4.5", "4,5" or "seven". A leading zero, as in "01/10", marks a date.
std::optional<Number> parse_number(TextView text, std::size_t offset) {
  if (!is_digit(text[offset])) {
    const ByteRange word{offset, text.skip(offset, is_alpha, offset + kMaxWordBytes)};
    for (std::size_t value = 0; value < kNumberWords.size(); ++value) {
      if (text.equals(word, kNumberWords[value])) {
        return Number{10 * static_cast<int>(value), word.end};
      }
    }
    return std::nullopt;
  }
  const ByteRange digits{offset, text.skip(offset, is_digit, offset + kMaxDigits + 1)};
  if (digits.size() > kMaxDigits || (text[offset] == '0' && digits.size() > 1)) {
    return std::nullopt;
  }
  Number number{0, digits.end};
  for (const char digit : text[digits]) {
    number.tenths = 10 * (number.tenths + digit - '0');
  }
  if (is_one_of(text[number.end], ".,") && is_digit(text[number.end + 1])) {
    number.tenths += text[number.end + 1] - '0';
    number.end = text.skip(number.end + 1, is_digit, number.end + kMaxDigits);
  }
  return number;
}

// Returns the start of the word or number that precedes `offset` and an optional separator.
std::size_t find_score_start(TextView text, std::size_t offset) {
  offset -= is_one_of(text[offset - 1], " -") ? 1 : 0;
  if (!is_digit(text[offset - 1])) {
    return text.skip_back(offset, is_alpha, subtract_saturating(offset, kMaxWordBytes));
  }
  offset = text.skip_back(offset, is_digit);
  const bool has_fraction = is_one_of(text[offset - 1], ".,") && is_digit(text[offset - 2]);
  return has_fraction ? text.skip_back(offset - 1, is_digit) : offset;
}

// Returns the end of " stars" or "-star" at `offset`, or `offset` if neither is there.
std::size_t skip_unit(TextView text, std::size_t offset) {
  const std::size_t begin = offset + (is_one_of(text[offset], " -") ? 1 : 0);
  const ByteRange word{begin, text.skip(begin, is_alpha, begin + kMaxWordBytes)};
  return text.equals(word, "star") || text.equals(word, "stars") ? word.end : offset;
}

// Parses "/10" or " out of 10".
std::optional<Number> parse_scale(TextView text, std::size_t offset) {
  for (const std::string_view separator : {"/", " / ", " out of "}) {
    if (text.matches(offset, separator)) {
      return parse_number(text, offset + separator.size());
    }
  }
  return std::nullopt;
}

// Whether `range` is part of a longer code, date, price or interval, such as "1/10/2024".
bool is_embedded(TextView text, ByteRange range) {
  const char before = text[range.begin - 1];
  const char after = text[range.end];
  return is_alnum(before) || is_one_of(before, "/$#_") || is_alnum(after) ||
         is_one_of(after, "/%\"_") ||
         (is_one_of(before, "-.:") && is_digit(text[range.begin - 2])) ||
         (is_one_of(after, "-:") && is_digit(text[range.end + 1]));
}

bool is_date_or_fraction(TextView text, ByteRange range) {
  std::size_t prefix_end = text.skip_back(range.begin, is_blank);
  prefix_end -= is_one_of(text[prefix_end - 1], ":,") ? 1 : 0;
  const ByteRange next = text.get_next_word(range.end);
  const bool precedes_plural = is_lower(text[next.begin]) && text[next.end - 1] == 's' &&
                               text[next.end - 2] != 's' && text[next.end - 2] != 'u' &&
                               !kSingularWords.contains(text[next]);
  return kDatePrefixes.contains(text[text.get_previous_word(prefix_end)]) || precedes_plural ||
         kFractionSuffixes.contains(text[next]);
}

// Whether one of kRatingCues precedes `offset` in its sentence.
bool follows_rating_cue(TextView text, std::size_t offset) {
  for (std::size_t distance = 0; distance < kMaxCueDistance; ++distance) {
    const ByteRange word = text.get_previous_word(
        text.skip_back(offset, [](char byte) { return is_one_of(byte, " ,:-("); }));
    if (word.empty() || kRatingCues.contains(text[word])) {
      return !word.empty();
    }
    offset = word.begin;
  }
  return false;
}

// `range` is two numbers that can be a day and a month. They are a rating only if the context says
// so: by a word, or by setting them apart as a clause, as in "Avoid, 2/10".
bool has_rating_context(TextView text, ByteRange range, bool is_full_score) {
  const ByteRange next = text.get_next_word(range.end);
  if (kRatingSuffixes.contains(text[next]) || follows_rating_cue(text, range.begin)) {
    return true;
  }
  const std::size_t previous_end = text.skip_back(range.begin, is_blank);
  const char before = text[previous_end - 1];
  const ByteRange previous = text.get_previous_word(previous_end - (before == ':' ? 1 : 0));
  if (previous.size() > 2 && text.matches(previous.end - 2, "ed")) {
    return false;  // "arrived 5/5", "Ordered: 3/10"
  }
  const bool continues_list = before == ',' && is_digit(text[previous_end - 2]);
  const bool starts_clause = !is_alnum(before) && !is_one_of(before, "(&") && !continues_list;
  const bool ends_clause = !is_alnum(text[next.begin]) && !is_one_of(text[next.begin], ":-@&");
  return is_full_score ||
         (ends_clause && (starts_clause || kRatingPrefixes.contains(text[previous])));
}

// Whether the stars in `range` are people, as in "the two stars of the film".
bool is_count_of_stars(TextView text, ByteRange range) {
  const ByteRange next = text.get_next_word(range.end);
  return (to_lower(text[range.end - 1]) == 's' &&
          kDeterminers.contains(text[text.get_previous_word(range.begin)])) ||
         text.equals(next, "of") || text.equals(next, "wars") || text.equals(next, "trek");
}

void replace_rating(Rewriter& rewriter, ByteRange range, int score, int scale) {
  const TextView text = rewriter.text();
  rewriter.replace(range, is_space(text[range.begin - 1]) ? "" : " ");
  rewriter.append(100 * score <= kMaxLowPercent * scale    ? "low_rating"
                  : 100 * score >= kMinHighPercent * scale ? "high_rating"
                                                           : "middle_rating");
  // The tokenizer would join a word that follows directly or after a period.
  if (const char next = text[range.end];
      is_alnum(next) || !is_ascii(next) || (next == '.' && !is_space(text[range.end + 1]))) {
    rewriter.append(" ");
  }
}

}  // namespace

void replace_numeric_rating(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  const bool is_out_of = text.matches(offset, "ut of ") && to_lower(text[offset - 1]) == 'o';
  if (text[offset] != '/' && !is_out_of && !text.matches(offset, "star")) {
    return;
  }
  const std::size_t separator = offset - (is_out_of ? 1 : 0);
  const std::size_t begin = find_score_start(text, separator);
  const std::optional<Number> score = parse_number(text, begin);
  if (!score || begin < rewriter.cursor()) {
    return;
  }
  const std::size_t unit_end = skip_unit(text, score->end);
  const std::optional<Number> scale = parse_scale(text, unit_end);
  const ByteRange range{begin, scale ? skip_unit(text, scale->end) : unit_end};
  const bool has_unit = unit_end > score->end || (scale && range.end > scale->end);
  const int scale_tenths = scale ? scale->tenths : score->tenths <= 50 ? 50 : 100;
  const bool is_usual_scale = scale_tenths == 50 || scale_tenths == 100 || scale_tenths == 1000 ||
                              (has_unit && scale_tenths == 40);
  if (range.end <= offset || !is_usual_scale || score->tenths > scale_tenths ||
      is_embedded(text, range) ||
      (has_unit ? is_count_of_stars(text, range) : is_date_or_fraction(text, range))) {
    return;
  }
  const bool can_be_date = !has_unit && text[score->end] == '/' && is_digit(text[begin]) &&
                           score->tenths > 0 && score->tenths % 10 == 0 && scale_tenths <= 100;
  if (!can_be_date || has_rating_context(text, range, score->tenths == scale_tenths)) {
    replace_rating(rewriter, range, score->tenths, scale_tenths);
  }
}

void replace_star_symbols(Rewriter& rewriter, std::size_t offset) {
  constexpr UChar32 kEmojiPresentationSelector = 0xfe0f;
  const TextView text = rewriter.text();
  int filled_count = 0;
  int empty_count = 0;
  bool is_ordered = true;
  const ByteRange range{offset, text.skip_code_points(offset, [&](UChar32 code_point) {
                          const bool is_filled = code_point == u'★' || code_point == u'⭐';
                          is_ordered = is_ordered && !(is_filled && empty_count > 0);
                          filled_count += is_filled ? 1 : 0;
                          empty_count += code_point == u'☆' ? 1 : 0;
                          return is_filled || code_point == u'☆' ||
                                 code_point == kEmojiPresentationSelector;
                        })};
  const int total = filled_count + empty_count;
  // One or two stars next to words are usually a bullet or an ornament.
  const bool stands_alone = is_one_of(text[text.skip_back(offset, is_blank) - 1], ":\n") &&
                            text[text.skip(range.end, is_blank)] == '\n';
  const bool is_rating = empty_count > 0 ? filled_count > 0 && (total == 5 || total == 10)
                                         : total <= 10 && (total >= 3 || stands_alone);
  if (is_rating && is_ordered) {
    replace_rating(rewriter, range, filled_count, total <= 5 ? 5 : total);
  } else {
    rewriter.keep(range.end);
  }
}

}  // namespace connotation::preprocess
