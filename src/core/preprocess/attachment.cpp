#include "core/preprocess/attachment.hpp"

#include <algorithm>

#include "core/common/ranges.hpp"
#include "core/preprocess/prefilter.hpp"
#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

// The line length of PEM; that of MIME is 76. Such a run always contains a prefilter window.
constexpr std::size_t kMinRunBytes = 64;
static_assert(kMinRunBytes >= 2 * kBase64WindowBytes - 1);

constexpr std::size_t kMinBoundaryBytes = 12;

constexpr WordSet kMimeHeaders(
    "content-description content-disposition content-id content-transfer-encoding content-type "
    "mime-version x-attachment-id");

// Includes the URL-safe alphabet.
constexpr ByteSet is_base64_byte([](char byte) {
  return is_alnum(byte) || is_one_of(byte, "+/=-_");
});

}  // namespace

ByteRange get_base64_run(TextView text, std::size_t offset, std::size_t limit) {
  const std::size_t end = text.skip(offset, is_base64_byte);
  return {end > offset ? text.skip_back(offset, is_base64_byte, limit) : offset, end};
}

bool is_encoded_data(TextView text, ByteRange run) {
  if (run.size() < kMinRunBytes || is_one_of(text[run.begin - 1], ".?#&%") ||
      text.matches(run.begin, "//")) {
    return false;
  }
  // In random data 41% of the characters are uppercase, 41% lowercase and 16% digits. Runs of zero
  // bytes add more "A".
  const std::string_view sample = text[run].substr(0, 4 * kMinRunBytes);
  const auto upper_count = static_cast<std::size_t>(ranges::count_if(sample, is_upper));
  const auto separator_count = static_cast<std::size_t>(
      ranges::count_if(sample, [](char byte) { return byte == '-' || byte == '_'; }));
  return 5 * upper_count >= sample.size() && 8 * separator_count < sample.size() &&
         ranges::any_of(sample, is_lower);
}

std::size_t skip_base64_lines(TextView text, std::size_t offset) {
  for (std::size_t line_count = 0;; check_interrupt_at(line_count++)) {
    const std::size_t begin = text.skip(offset, is_space, offset + 2);
    const ByteRange line{begin, text.skip(begin, is_base64_byte)};
    if (line.size() < kMinRunBytes) {
      // The last line is padded to a multiple of 4, and directly follows the previous one.
      const bool is_last_line = !line.empty() && line.size() % 4 == 0 &&
                                !text.matches(offset, "\n\n") &&
                                (text[line.end - 1] == '=' || is_one_of(text[line.end], "\r\n"));
      return is_last_line ? line.end : offset;
    }
    offset = line.end;
  }
}

bool is_mime_header(TextView text, ByteRange line) {
  if (text.matches(line.begin, "--")) {
    return line.size() >= kMinBoundaryBytes && text[line].find(' ') == kNotFound &&
           text.matches(text.skip(line.end, is_space), "content-");
  }
  if (!is_one_of(to_lower(text[line.begin]), "cmx")) {
    return false;
  }
  const ByteRange name{
      line.begin, text.skip(line.begin, [](char byte) { return is_alpha(byte) || byte == '-'; })};
  return text[name.end] == ':' && kMimeHeaders.contains(text[name]);
}

}  // namespace connotation::preprocess
