#include "core/preprocess/steps.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/common/error.hpp"
#include "core/common/message_format.hpp"
#include "core/common/ranges.hpp"
#include "core/text/normalize.hpp"

namespace connotation {
namespace {

constexpr std::array<std::string_view, 4> kStepNames{"markup", "links", "email", "spelling"};
static_assert(PreprocessSteps::kAllBits == (1U << kStepNames.size()) - 1);

}  // namespace

PreprocessSteps PreprocessSteps::parse(std::span<const std::string> names) {
  PreprocessSteps steps;
  for (const std::string& name : names) {
    const auto found = ranges::find(kStepNames, normalize_name(name));
    if (found == kStepNames.end()) {
      throw Error(
          ErrorCode::invalid_argument, "unknown preprocessing step " + quote_value(name),
          "The steps are " + quote_value_list(all().list_names()) + ". Pass '{}' for none.");
    }
    steps.bits |= 1U << (found - kStepNames.begin());
  }
  return steps;
}

std::vector<std::string> PreprocessSteps::list_names() const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < kStepNames.size(); ++i) {
    if (contains(static_cast<PreprocessStep>(i))) {
      names.emplace_back(kStepNames[i]);
    }
  }
  return names;
}

}  // namespace connotation
