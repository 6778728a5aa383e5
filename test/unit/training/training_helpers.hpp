// Helpers for the tests of counting.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/classifier/model_config.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {

// Returns a config whose only features are words.
inline ModelConfigPtr make_unigram_config() {
  Settings settings;
  settings.method = &kProduct;
  return std::make_shared<ModelConfig>(settings);
}

// Returns a random text, and adds `count_delta` to `model` for each of its words.
inline std::string generate_text(Random& random, int vocabulary_size, LabelId label,
                                 int count_delta, ReferenceModel& model) {
  std::string text;
  for (std::int64_t words = random.draw_integer(1, 100); words > 0; --words) {
    const std::int64_t number = random.draw_integer(1, vocabulary_size);
    const std::string word = std::string(1 + number % 100, 'w') + std::to_string(number);
    add(model, {{word, {{label, count_delta}}}});
    text += word + " ";
  }
  return text;
}

}  // namespace connotation::testing_model
