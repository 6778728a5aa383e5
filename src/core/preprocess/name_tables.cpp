#include "core/preprocess/name_tables.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/common/assert.hpp"

namespace connotation::preprocess {
namespace {

// Each line is a name, a tab and its code points. The lines are sorted by their bytes.
constexpr const char* kEntities =
#include "html_entities.inc"
    ;
constexpr const char* kShortcodes =
#include "emoji_shortcodes.inc"
    ;

class NameTable {
 public:
  explicit NameTable(std::string_view text) {
    while (!text.empty()) {
      lines_.push_back(text.substr(0, text.find('\n')));
      text.remove_prefix(lines_.back().size() + 1);
    }
    CONNOTATION_ASSERT(std::is_sorted(lines_.begin(), lines_.end()));
  }

  // A tab sorts before any character of a name, so a name's line is the first that is not less.
  [[nodiscard]] std::string_view find(std::string_view name) const {
    const auto line = std::lower_bound(lines_.begin(), lines_.end(), name);
    return line != lines_.end() && line->starts_with(name) &&
                   line->substr(name.size()).starts_with('\t')
               ? line->substr(name.size() + 1)
               : std::string_view();
  }

 private:
  std::vector<std::string_view> lines_;
};

}  // namespace

// Each table is built on first use and never destroyed.
std::string_view find_entity(std::string_view name) {
  static const NameTable& table = *new NameTable(kEntities);
  return table.find(name);
}

std::string_view find_shortcode(std::string_view name) {
  static const NameTable& table = *new NameTable(kShortcodes);
  return table.find(name);
}

void replace_with_code_points(Rewriter& rewriter, ByteRange range, std::string_view code_points) {
  rewriter.remove(range);
  const char* const end = code_points.data() + code_points.size();
  for (const char* next = code_points.data(); next < end; ++next) {
    UChar32 code_point = 0;
    next = std::from_chars(next, end, code_point, 16).ptr;
    rewriter.append_code_point(code_point);
  }
}

}  // namespace connotation::preprocess
