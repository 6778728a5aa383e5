// Conversion between flat jsonb objects and C++ values.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "extension/pg/datum.hpp"

namespace connotation::pg {

struct JsonMember {
  std::string key;
  std::optional<std::string> value;  // as jsonb_each_text returns it
};

// Returns std::nullopt unless `jsonb` is an object whose values are all scalars.
std::optional<std::vector<JsonMember>> get_json_members(Datum jsonb);

// Returns a jsonb object. The numbers must be finite.
Value make_json_object(std::span<const std::pair<std::string_view, double>> members);

}  // namespace connotation::pg
