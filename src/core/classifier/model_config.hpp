// A model's settings and the tokenizer built from them.
#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "core/classifier/settings.hpp"
#include "core/methods/scoring_state.hpp"
#include "core/text/tokenizer.hpp"

namespace connotation {

// Immutable and shared. Changing a setting creates a new ModelConfig.
class ModelConfig {
 public:
  explicit ModelConfig(Settings settings)
      : settings_(std::move(settings)), tokenizer_(settings_.language) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const LabelSet& labels() const { return settings_.labels; }
  [[nodiscard]] const Method& method() const { return *settings_.method; }

  // Returns the text that the tokenizer is given: `text` itself, or a view of `state` that is valid
  // until the next call. Throws if `text` exceeds kMaxTextBytes.
  [[nodiscard]] std::string_view preprocess(std::string_view text, ScoringState& state) const;

  // Preprocesses `text`, which must not be a result of preprocess() that points into `state`.
  [[nodiscard]] TokenizedText tokenize(std::string_view text, ScoringState& state) const {
    return tokenizer_.tokenize(preprocess(text, state), state.tokens);
  }

 private:
  Settings settings_;
  Tokenizer tokenizer_;
};

using ModelConfigPtr = std::shared_ptr<const ModelConfig>;

}  // namespace connotation
