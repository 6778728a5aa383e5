#include "core/preprocess/quoted_reply.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "core/common/ranges.hpp"
#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

// English, Dutch, French, German, Italian, Portuguese and Spanish.
constexpr WordSet kAttributionOpeners("am at el em il le on op");
constexpr std::array<std::string_view, 11> kAttributionVerbs{
    " wrote", " writes",  " said",    " replied",  " commented", " schreef",
    " écrit", " schrieb", " scritto", " escreveu", " escribió"};
constexpr WordSet kSenderFields("da de from van von");
constexpr WordSet kOtherFields(
    "an cc data date datum enviado fecha gesendet inviato para sent to verzonden");
constexpr WordSet kSubjectFields("asunto betreff objet oggetto onderwerp subject");

constexpr std::array<std::string_view, 10> kReplyTitles{"original message",
                                                        "original email",
                                                        "previous message",
                                                        "reply message",
                                                        "please type your reply above",
                                                        "please reply above",
                                                        "reply above this line",
                                                        "ursprüngliche nachricht",
                                                        "message d'origine",
                                                        "mensaje original"};
constexpr std::array<std::string_view, 6> kForwardTitles{
    "forwarded message",         "forwarded by",      "begin forwarded message",
    "weitergeleitete nachricht", "message transféré", "mensaje reenviado"};

// Some clients mark a forwarded message like a quoted reply, so only the note tells them apart.
constexpr WordSet kForwardKeywords("forwarding fw fwd fyi");
// Only the words with these initials are read. "see below" is found by its second word.
constexpr ByteSet kStartsNoForwardKeyword([](char byte) { return !is_one_of(byte, "BFbf"); });
constexpr std::size_t kMaxForwardNoteBytes = 300;

bool is_separator_byte(char byte) { return is_blank(byte) || is_one_of(byte, "-_=#*"); }

// Returns the separator at `offset`, or an empty range. It consists of one of `titles`, which must
// not be the start of a sentence, and the rules around it.
ByteRange match_separator(TextView text, std::size_t offset,
                          std::span<const std::string_view> titles) {
  const std::size_t begin = text.skip(offset, is_separator_byte, offset + kMaxHeaderBytes);
  for (const std::string_view title : titles) {
    const std::size_t end = begin + title.size();
    if (text.matches(begin, title) && (begin > offset + 2 || is_one_of(text[end], ":\r\n"))) {
      return {offset, text[end] == ':' ? end + 1
                                       : text.skip(end, is_separator_byte, end + kMaxHeaderBytes)};
    }
  }
  return {};
}

ByteRange match_separator(TextView text, std::size_t offset) {
  const ByteRange separator = match_separator(text, offset, kReplyTitles);
  return separator.empty() ? match_separator(text, offset, kForwardTitles) : separator;
}

// Whether another header field follows within kMaxHeaderBytes of `offset`.
bool precedes_header_field(TextView text, std::size_t offset) {
  const std::size_t limit = std::min(offset + kMaxHeaderBytes, text.size());
  for (int field_count = 0; field_count < 3 && offset < limit; ++field_count) {
    offset = text.skip(
        offset + 1, [](char byte) { return byte != ':'; }, limit);
    const ByteRange name = text.get_previous_word(offset);
    // "From: London To: Paris" is a journey.
    const bool is_ambiguous = text.equals(name, "to") && text[offset] == ':' &&
                              text[{name.begin, limit}].find('@') == kNotFound;
    if (text[offset] == ':' && is_upper(text[name.begin]) && !is_ambiguous &&
        (kOtherFields.contains(text[name]) || kSubjectFields.contains(text[name]))) {
      return true;
    }
  }
  return false;
}

bool contains_digit(std::string_view bytes) { return ranges::any_of(bytes, is_digit); }

// `range` ends with a colon.
bool is_attribution(TextView text, ByteRange range) {
  const std::string_view bytes = text[range];
  if (bytes.size() > kMaxHeaderBytes) {
    return false;
  }
  const bool has_address = bytes.find('@') != kNotFound;
  if (has_address && bytes.ends_with(">:")) {
    return true;
  }
  const bool is_dated = is_upper(bytes.front()) && contains_digit(bytes) &&
                        kAttributionOpeners.contains(text[text.get_next_word(range.begin)]);
  const bool precedes_quote = text[text.skip(range.end, is_space)] == '>';
  if (is_dated || has_address || precedes_quote || bytes.find(" wrote on ") != kNotFound) {
    return ranges::any_of(kAttributionVerbs,
                          [&](std::string_view verb) { return bytes.find(verb) != kNotFound; });
  }
  // "Jo wrote:" alone also introduces a review or a comment.
  return bytes.starts_with("On ") && bytes.ends_with(" wrote:");
}

// Returns the start of the "On" of the attribution that ends with the colon at `offset`, or
// kNotFound.
std::size_t find_attribution_start(TextView text, std::size_t offset) {
  const std::size_t begin = text.skip_back(
      offset, [](char byte) { return byte != '\n'; }, subtract_saturating(offset, kMaxHeaderBytes));
  const std::size_t opener = text[{begin, offset}].rfind("On ");
  if (opener == kNotFound || is_alnum(text[begin + opener - 1])) {
    return kNotFound;
  }
  // The date has a digit, or is a weekday and a comma.
  const std::string_view attribution = text[{begin + opener, offset}];
  return contains_digit(attribution) || attribution.find("day,") != kNotFound ? begin + opener
                                                                              : kNotFound;
}

}  // namespace

bool is_quoted_line(TextView text, ByteRange line) {
  const char next = text[line.begin + 1];
  return text[line.begin] == '>' && !is_digit(next) && !is_one_of(next, ":;=_.<");
}

ByteRange match_reply_header(TextView text, ByteRange line) {
  const ByteRange first_word = text.get_next_word(line.begin + (text[line.begin] == '*' ? 1 : 0));
  if (const std::size_t colon = text.skip(first_word.end, is_blank); text[colon] == ':') {
    if (kSenderFields.contains(text[first_word]) && precedes_header_field(text, colon)) {
      return {line.begin, colon + 1};
    }
  }
  const bool ends_with_colon = text[line.end - 1] == ':';
  if (ends_with_colon || !is_alnum(text[line.begin]) || text.matches(line.end - 7, "message")) {
    if (const ByteRange separator = match_separator(text, line.begin); !separator.empty()) {
      return separator;
    }
  }
  if (text.matches(line.begin, "---- on ") && text[line].ends_with(" wrote ----")) {
    return line;
  }
  if (ends_with_colon) {
    return is_attribution(text, line) ? line : ByteRange{};
  }
  // A long attribution is wrapped inside or after the address.
  if (first_word.size() == 2 && kAttributionOpeners.contains(text[first_word])) {
    const ByteRange next_line = text.get_next_line(line.end);
    if (text[next_line.end - 1] == ':' && contains_digit(text[line]) &&
        !is_one_of(text[line.end - 1], ".!?") &&
        !kAttributionOpeners.contains(text[text.get_next_word(next_line.begin)]) &&
        is_attribution(text, {line.begin, next_line.end})) {
      return {line.begin, next_line.end};
    }
  }
  return {};
}

ByteRange find_inline_reply_header(TextView text, std::size_t offset) {
  if (text[offset] == '-') {
    return text[offset - 1] != '-' ? match_separator(text, offset) : ByteRange{};
  }
  const ByteRange word = text.get_previous_word(offset);
  if (text[word] == "From" && precedes_header_field(text, offset)) {
    return {word.begin, offset + 1};
  }
  const std::size_t begin =
      text[word] == "wrote" ? find_attribution_start(text, offset) : kNotFound;
  return begin == kNotFound ? ByteRange{} : ByteRange{begin, offset + 1};
}

bool is_forwarded(TextView text, std::size_t note_begin, std::size_t offset) {
  const std::size_t separator = text.skip(offset + (text[offset] == '>' ? 1 : 0), is_space);
  if (!match_separator(text, separator, kForwardTitles).empty()) {
    return true;
  }
  const std::size_t note_end = std::min(offset, note_begin + kMaxForwardNoteBytes);
  for (std::size_t begin = note_begin;
       (begin = text.skip(begin, kStartsNoForwardKeyword, note_end)) < note_end; ++begin) {
    const ByteRange word{begin, text.skip(begin, is_alpha, offset)};
    if (!is_alpha(text[begin - 1]) &&
        (kForwardKeywords.contains(text[word]) || text.matches(begin - 4, "see below"))) {
      return true;
    }
  }
  return false;
}

HeaderField match_header_field(TextView text, ByteRange line) {
  const ByteRange name = text.get_next_word(line.begin + (text[line.begin] == '*' ? 1 : 0));
  const std::size_t colon = text.skip(name.end, is_blank);
  const bool is_subject = kSubjectFields.contains(text[name]);
  if (text[colon] != ':' ||
      !(is_subject || kSenderFields.contains(text[name]) || kOtherFields.contains(text[name]))) {
    return {};
  }
  return {{line.begin, colon + 1},
          is_subject || precedes_header_field(TextView(text[{0, line.end}]), colon)};
}

}  // namespace connotation::preprocess
