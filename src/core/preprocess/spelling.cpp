#include "core/preprocess/spelling.hpp"

#include <string_view>

#include "core/preprocess/links.hpp"
#include "core/preprocess/word_set.hpp"

namespace connotation::preprocess {
namespace {

constexpr WordSet kFileExtensions(
    "apk aspx bat cfg conf cpp css csv dll doc docx exe gif gz htm html ini jar jpeg jpg js json "
    "log md mov mp pdf php png ppt pptx py sh sql svg tar txt wav xls xlsx xml yaml yml zip");

constexpr WordSet kElidedWords("c d j jusqu l lorsqu m n puisqu qu quoiqu s t");

bool is_arabic_mark(UChar32 code_point) {
  constexpr UChar32 kTatweel = 0x640;
  constexpr UChar32 kSuperscriptAlef = 0x670;
  return code_point == kTatweel || (code_point >= 0x64b && code_point <= 0x65f) ||
         code_point == kSuperscriptAlef;
}

// Returns the number of letters that end at `offset`, counting at most 2.
int count_letters_before(TextView text, std::size_t offset) {
  if (!is_alphabetic(text.get_code_point_before(offset))) {
    return 0;
  }
  const std::size_t last = find_code_point_start(text.bytes(), offset - 1);
  return is_alphabetic(text.get_code_point_before(last)) || text[last - 1] == '\'' ? 2 : 1;
}

}  // namespace

void insert_space_after_period(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  if (count_letters_before(text, offset) < 2) {
    return;
  }
  const ByteRange word{offset + 1, text.skip_code_points(offset + 1, is_alphabetic)};
  const bool is_word =
      word.size() > 1 || (is_one_of(text[word.begin], "IAia") && text[word.end] != '.');
  if (is_word && !is_top_level_domain(text[word]) && !kFileExtensions.contains(text[word])) {
    rewriter.insert(word.begin, " ");
  }
}

void split_elision(Rewriter& rewriter, std::size_t offset) {
  const TextView text = rewriter.text();
  const ByteRange word{text.skip_back(offset, is_alpha), offset};
  std::size_t end = offset;
  decode_next(text.bytes(), end);
  const UChar32 next = text.get_code_point(end);
  const bool precedes_vowel =
      next < 0x80 ? is_one_of(to_lower(text[end]), "aehiouy") : is_alphabetic(next);
  if (precedes_vowel && kElidedWords.contains(text[word]) &&
      !is_alphabetic(text.get_code_point_before(word.begin))) {
    rewriter.replace({offset, end}, " ");
  }
}

bool remove_arabic_marks(Rewriter& rewriter, std::size_t offset) {
  const ByteRange marks{offset, rewriter.text().skip_code_points(offset, is_arabic_mark)};
  if (!marks.empty()) {
    rewriter.remove(marks);
  }
  return !marks.empty();
}

}  // namespace connotation::preprocess
