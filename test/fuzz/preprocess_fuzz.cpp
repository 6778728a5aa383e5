// For any input and steps, preprocessing must keep valid UTF-8 valid, add no NUL, grow the text by
// a bounded factor and not depend on the buffer's history or on the instruction set.
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "core/common/utf.hpp"
#include "core/preprocess/preprocess.hpp"

namespace connotation::preprocess {
namespace {

constexpr std::size_t kMaxGrowthFactor = 5;

// Input bytes below the size of this table stand for its entries, which mutation would rarely find.
constexpr auto kFragments = std::to_array<std::string_view>({"<blockquote>",
                                                             "</blockquote>",
                                                             "<script>",
                                                             "<!--",
                                                             "<a b=\"",
                                                             "&amp;",
                                                             "&rsquo;",
                                                             "\\ud83d",
                                                             "http://",
                                                             "www.",
                                                             "\n",
                                                             ".com",
                                                             "mailto:",
                                                             "\r",
                                                             ":tada:",
                                                             " stars",
                                                             " out of ",
                                                             "★",
                                                             "☆",
                                                             "🏽",
                                                             "\u200d",
                                                             "ـ",
                                                             "é",
                                                             "’",
                                                             "Thanks, ",
                                                             "Sent from my ",
                                                             "On 1 ",
                                                             " wrote:",
                                                             "From: ",
                                                             "This email is confidential",
                                                             "Content-Type:",
                                                             "TWFuIGlzIGRpc3Rpbmd1aXNoZWQsIG5v"});

void require(bool condition) {
  if (!condition) {
    std::abort();
  }
}

bool is_valid_text(std::string_view text) {
  for (std::size_t offset = 0; offset < text.size();) {
    UChar32 code_point = 0;
    U8_NEXT(text.data(), offset, text.size(), code_point);
    if (code_point <= 0) {
      return false;
    }
  }
  return true;
}

std::vector<std::size_t> list_candidates(std::string_view text,
                                         Candidates::InstructionSet instruction_set) {
  Candidates candidates;
  candidates.scan(text, instruction_set);
  std::vector<std::size_t> offsets{candidates.may_end_with_name() ? 1U : 0U};
  for (const Pass pass : {Pass::decoding, Pass::email, Pass::words}) {
    std::size_t offset = 0;
    do {
      offsets.push_back(candidates.find_next(pass, offset));
      offset = offsets.back() + 1;
      require(offset <= text.size());
    } while (offsets.back() != std::string_view::npos);
  }
  return offsets;
}

void check_text(std::string_view text, PreprocessSteps steps) {
  static PreprocessBuffer reused_buffer;
  PreprocessBuffer new_buffer;
  const std::string_view result = preprocess_text(text, steps, reused_buffer);
  require(result == preprocess_text(text, steps, new_buffer));
  require(result.size() <= kMaxGrowthFactor * text.size());
  require(!is_valid_text(text) || is_valid_text(result));

  using enum Candidates::InstructionSet;
  const std::vector<std::size_t> expected = list_candidates(text, portable);
  require(list_candidates(text, ssse3) == expected && list_candidates(text, avx2) == expected);
}

// The low bits of `mode`, the first input byte, disable steps. The next bit enables kFragments.
void check_input(std::uint8_t mode, std::string_view input) {
  const bool expands_fragments = (mode & (PreprocessSteps::kAllBits + 1)) != 0;
  std::string text;
  for (const char byte : input) {
    const auto index = static_cast<unsigned char>(byte);
    text += expands_fragments && index < kFragments.size() ? kFragments[index]
                                                           : std::string_view(&byte, 1);
  }
  // An allocation of the exact size lets AddressSanitizer detect a read past the end.
  const std::vector<char> bytes(text.begin(), text.end());
  check_text({bytes.data(), bytes.size()}, {~unsigned{mode} & PreprocessSteps::kAllBits});
}

}  // namespace
}  // namespace connotation::preprocess

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) {
    connotation::preprocess::check_input(data[0],
                                         {reinterpret_cast<const char*>(data) + 1, size - 1});
  }
  return 0;
}
