#include "core/classifier/model_config.hpp"

#include <algorithm>

#include "core/common/utf.hpp"
#include "core/preprocess/preprocess.hpp"

namespace connotation {

std::string_view ModelConfig::preprocess(std::string_view text, ScoringState& state) const {
  if (settings_.preprocess.empty()) {
    return text;
  }
  check_text_size(text.size());
  // The buffers grow with the input, even if the tokenizer gets little of it.
  state.tokens.max_text_bytes = std::max(state.tokens.max_text_bytes, text.size());
  // A replacement can be longer than its input, which must not make an accepted text fail.
  return truncate_utf8(preprocess_text(text, settings_.preprocess, state.preprocessed),
                       kMaxTextBytes);
}

}  // namespace connotation
