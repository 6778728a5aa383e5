// The SQL function that shows a model's preprocessing.
#include "extension/api/arguments.hpp"
#include "extension/backend/scoring_state.hpp"

namespace connotation::api {

SQL_FUNCTION(connotation_preprocess) {
  const ModelConfig& config =
      *open_model_argument(args, 1, AccessLevel::classify).get_cached().config();
  const std::optional<std::string_view> text = get_body_argument(args, 0);
  if (!text) {
    return std::nullopt;
  }
  return config.preprocess(*text, backend::get_scoring_state());
}

}  // namespace connotation::api
