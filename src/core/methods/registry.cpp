#include "core/methods/registry.hpp"

#include <array>
#include <string>
#include <vector>

#include "core/common/error.hpp"
#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"

namespace connotation {
namespace {

#define CONNOTATION_METHOD_ADDRESS(method) &(method),
constexpr std::array kMethods{CONNOTATION_FOR_EACH_METHOD(CONNOTATION_METHOD_ADDRESS)};
#undef CONNOTATION_METHOD_ADDRESS

}  // namespace

void check_can_fit(const Method& method) {
  if (!method.supports_fit) {
    throw Error(ErrorCode::unsupported, "method " + quote_value(method.name) + " cannot be fitted",
                R"(Only "bayes" can. Train this model with connotation_train_from.)");
  }
}

const Method& find_method(std::string_view name) {
  const std::string normalized_name = normalize_name(name);
  std::vector<std::string> names;
  for (const Method* method : kMethods) {
    if (method->name == normalized_name) {
      return *method;
    }
    names.emplace_back(method->name);
  }
  throw Error(ErrorCode::invalid_argument, "unknown method " + quote_value(name),
              "The methods are " + quote_value_list(names) + ".");
}

}  // namespace connotation
