#include "core/preprocess/links.hpp"

#include <algorithm>

#include "core/common/ranges.hpp"
#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

constexpr std::string_view kUrlToken = "_url";
constexpr std::string_view kEmailToken = "_email";
constexpr std::string_view kMentionPrefix = "at_";

// Longer hosts are truncated, so that the token stays under kMaxTokenBytes.
constexpr std::size_t kMaxHostBytes = 100;
constexpr std::size_t kMaxScannedHostBytes = 253;  // the limit of DNS

constexpr WordSet kTopLevelDomains(
    "ai au biz br ca ch cn co com de edu eu example fr gov info io jp ly net nl nz org pl ru tv uk "
    "xyz");

constexpr ByteSet is_address_byte([](char byte) {
  return is_alnum(byte) || is_one_of(byte, ".-_+%");
});

// Letters, digits, underscores, and the bytes of the code points from U+00C0 to U+06FF.
constexpr ByteSet is_name_byte([](char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return is_alnum(byte) || byte == '_' || U8_IS_TRAIL(value) || (value >= 0xc3 && value <= 0xdb);
});

// The name bytes that cannot start a word in a hashtag: all but underscores and the lead bytes of
// the code points that is_uppercase_letter() covers.
constexpr ByteSet continues_hashtag_word([](char byte) {
  return is_name_byte(byte) && !is_upper(byte) && !is_one_of(byte, "_\xc3\xce\xd0");
});

constexpr ByteSet is_ascii_path_byte([](char byte) {
  return is_ascii(byte) && !is_space(byte) && !is_one_of(byte, "<>\"");
});

// Returns the host name at `offset`, without trailing punctuation.
ByteRange scan_host(TextView text, std::size_t offset) {
  const std::size_t end = text.skip_code_points(
      offset,
      [](UChar32 code_point) {
        return code_point < 0x80 ? is_address_byte(static_cast<char>(code_point))
                                 : is_alphabetic(code_point);
      },
      offset + kMaxScannedHostBytes);
  const std::size_t ellipsis = text[{offset, end}].find("..");
  return {offset, text.skip_back(
                      ellipsis == kNotFound ? end : offset + ellipsis,
                      [](char byte) { return is_one_of(byte, ".-_"); }, offset)};
}

// Returns the letters after the last dot of `host`, or an empty range.
ByteRange get_top_level_domain(TextView text, ByteRange host) {
  const std::size_t begin = text.skip_back(host.end, is_alpha, host.begin);
  return {begin > host.begin + 1 && text[begin - 1] == '.' ? begin : host.end, host.end};
}

// Returns the end of the port, path, query and fragment that follow a host at `offset`.
std::size_t skip_path(TextView text, std::size_t offset) {
  if (!is_one_of(text[offset], "/:?#")) {
    return offset;
  }
  std::size_t end = text.skip(offset, is_ascii_path_byte);
  // In a script without spaces, the sentence may continue directly after the URL.
  for (std::size_t count = 0; is_alphabetic(text.get_code_point(end)) ||
                              (is_letter(text.get_code_point(end)) && !is_alnum(text[end - 1]));
       check_interrupt_at(count++)) {
    end = text.skip(text.skip_code_points(end, is_letter), is_ascii_path_byte);
  }
  return text.skip_back(
      end, [](char byte) { return is_one_of(byte, ".,;:!?)]'*_"); }, offset);
}

}  // namespace

bool is_top_level_domain(std::string_view word) { return kTopLevelDomains.contains(word); }

bool LinkRewriter::consume_link(std::size_t offset) {
  const char byte = text_[offset];
  if (byte == '@' && !is_alnum(text_[offset - 1])) {
    return consume_mention(offset);
  }
  if (offset < examined_end_ || (!is_address_byte(byte) && byte != '@' && byte != ':')) {
    return false;
  }
  // The run around `offset` may be a local part, a scheme or a host.
  ByteRange run{text_.skip_back(offset, is_address_byte, rewriter_.cursor()),
                text_.skip(offset, is_address_byte)};
  examined_end_ = run.end + 1;
  if (text_.matches(run.end, "://")) {
    return consume_url_with_scheme({text_.skip_back(run.end, is_alnum, run.begin), run.end});
  }
  if (text_[run.end] == '@') {
    const std::size_t ellipsis = text_[run].rfind("..");
    run.begin += ellipsis == kNotFound ? 0 : ellipsis + 2;
    return consume_email_address(run);
  }
  if (const std::size_t www = text_[run].find(".www."); www != kNotFound) {
    run.begin += www + 1;
  }
  return consume_url_without_scheme(
      {text_.skip(
           run.begin, [](char next) { return !is_alnum(next); }, run.end),
       run.end});
}

bool LinkRewriter::consume_mention(std::size_t offset) {
  // "@5pm" is a time.
  if (is_digit(text_[offset + 1]) || !is_name_byte(text_[offset + 1])) {
    return false;
  }
  std::size_t end = text_.skip(offset + 1, is_name_byte);
  // The tokenizer does not split at a dot between letters. A capital starts the next sentence.
  while (end - offset < kMaxHostBytes && text_[end] == '.' && is_alpha(text_[end - 1]) &&
         is_lower(text_[end + 1])) {
    end = text_.skip(end + 1, is_name_byte);
  }
  if (is_enabled_) {
    rewriter_.remove({offset, offset + 1});
    if (!is_space(text_[offset - 1])) {
      rewriter_.append(" ");
    }
    rewriter_.append(kMentionPrefix);
  }
  rewriter_.keep(end);
  return true;
}

bool LinkRewriter::consume_email_address(ByteRange local_part) {
  const ByteRange host = scan_host(text_, local_part.end + 1);
  if (!is_alnum(text_[local_part.end - 1]) || get_top_level_domain(text_, host).size() < 2) {
    return false;
  }
  constexpr std::string_view kScheme = "mailto:";
  ByteRange link{local_part.begin, host.end};
  if (link.begin >= rewriter_.cursor() + kScheme.size() &&
      text_.matches(link.begin - kScheme.size(), kScheme)) {
    link = {link.begin - kScheme.size(), skip_path(text_, host.end)};
  }
  replace_link(link, kEmailToken, host);
  return true;
}

bool LinkRewriter::consume_url_with_scheme(ByteRange scheme) {
  // A word may precede the scheme without a space.
  for (const std::string_view name : {"http", "https"}) {
    if (scheme.size() > name.size() && text_.matches(scheme.end - name.size(), name)) {
      scheme.begin = scheme.end - name.size();
    }
  }
  if (scheme.size() < 2) {
    return false;
  }
  std::size_t authority = scheme.end + std::string_view("://").size();
  const std::size_t user_end =
      text_.skip(authority, [](char byte) { return is_address_byte(byte) || byte == ':'; });
  authority = text_[user_end] == '@' ? user_end + 1 : authority;
  const ByteRange host = scan_host(text_, authority);
  const std::size_t end = skip_path(text_, host.end);
  if (end == authority) {
    return false;
  }
  replace_link({scheme.begin, end}, kUrlToken, host);
  return true;
}

// Without "www." or a path, a host such as "Amazon.com" is usually a name, and is one token anyway.
bool LinkRewriter::consume_url_without_scheme(ByteRange host) {
  const bool has_www = text_.matches(host.begin, "www.") && is_alnum(text_[host.begin + 4]);
  if (has_www) {
    host = scan_host(text_, host.begin);
  } else {
    const ByteRange domain = get_top_level_domain(text_, host);
    if (text_[host.end] != '/' || !is_lower(text_[domain.begin]) ||
        (domain.size() != 2 && !is_top_level_domain(text_[domain]) &&
         ranges::count(text_[host], '.') < 2)) {
      return false;
    }
  }
  replace_link({host.begin, skip_path(text_, host.end)}, kUrlToken, host);
  return true;
}

void LinkRewriter::replace_link(ByteRange link, std::string_view token, ByteRange host) {
  if (!is_enabled_) {
    rewriter_.keep(link.end);
    return;
  }
  if (link.begin > rewriter_.cursor() && text_[link.begin - 1] == '<' && text_[link.end] == '>') {
    link = {link.begin - 1, link.end + 1};
  }
  rewriter_.replace(link, is_space(text_[link.begin - 1]) ? "" : " ");
  rewriter_.append(token);
  host.begin += host.size() > 4 && text_.matches(host.begin, "www.") ? 4 : 0;
  if (!host.empty()) {
    const std::string_view name = truncate_utf8(text_[host], kMaxHostBytes);
    rewriter_.append(" _");
    rewriter_.append(name);
    for (char& byte : rewriter_.output().last(name.size())) {
      byte = byte == '.' || byte == '-' ? '_' : to_lower(byte);
    }
  }
  if (!is_space(text_[link.end]) && !is_one_of(text_[link.end], ",;:!?)")) {
    rewriter_.append(" ");
  }
}

void split_hashtag(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  if (text[offset - 1] == '&' || !is_alphabetic(text.get_code_point(offset + 1))) {
    return;
  }
  const std::size_t first = offset + 1;
  std::size_t count = 0;
  for (std::size_t begin = text.skip(first + 1, continues_hashtag_word); is_name_byte(text[begin]);
       begin = text.skip(begin + 1, continues_hashtag_word)) {
    std::size_t next = begin;
    const UChar32 current = decode_next(text.bytes(), next);
    if (current == '_' && is_name_byte(text[next])) {
      rewriter.replace({begin, next}, " ");
    } else if (is_uppercase_letter(current) && text[begin - 1] != '_') {
      // "#iPhone" is one word, "#USAirways" is two, and "#DVDs" is one.
      const bool starts_word = is_uppercase_letter(text.get_code_point_before(begin))
                                   ? is_lowercase_letter(text.get_code_point(next)) &&
                                         (text[next] != 's' || is_lower(text[next + 1]))
                                   : begin > first + 1;
      if (starts_word) {
        rewriter.insert(begin, " ");
      }
    }
    check_interrupt_at(count++);
  }
}

}  // namespace connotation::preprocess
