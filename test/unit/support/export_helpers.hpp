// Builds an export in memory.
#pragma once

#include <string>
#include <string_view>

#include "core/classifier/export_format.hpp"

namespace connotation::testing_model {

inline std::string export_to_string(const Settings& settings, const Totals& totals,
                                    EntryStream& entries) {
  std::string bytes;
  write_export(settings, totals, entries, [&](std::string_view chunk) { bytes += chunk; });
  return bytes;
}

}  // namespace connotation::testing_model
