// Sentence segmentation by ICU (UAX #29).
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace connotation {

// Visits the sentences of `text` in order, trimmed, skipping blank ones. `locale` is a BCP 47 tag,
// or empty for English.
void for_each_sentence(std::string_view text, const std::string& locale,
                       const std::function<void(std::string_view)>& visit);

}  // namespace connotation
