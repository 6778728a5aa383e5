// SQL functions that process one text.
#include <algorithm>

#include "core/model/prediction.hpp"
#include "extension/api/arguments.hpp"
#include "extension/api/bar_chart.hpp"
#include "extension/api/prediction_rows.hpp"
#include "extension/backend/scoring_state.hpp"

namespace connotation::api {
namespace {

const Prediction* predict(Classifier& classifier, std::optional<std::string_view> text,
                          Explanation* explanation = nullptr) {
  return text ? classifier.predict(*text, backend::get_scoring_state(), explanation) : nullptr;
}

std::size_t get_top_k_argument(const pg::FunctionArgs& args, int index) {
  const std::int32_t top_k = args.get_int4(index).value_or(kMaxLabels);
  if (top_k < 0) {
    throw Error(ErrorCode::invalid_argument,
                "top_k must be at least 0, not " + std::to_string(top_k),
                "Pass NULL for all labels.");
  }
  return top_k;
}

pg::Value return_top_labels(const pg::FunctionArgs& args, const operations::Model& model,
                            std::size_t top_k) {
  Classifier& classifier = model.get_classifier();
  const Prediction* prediction = predict(classifier, get_body_argument(args, 0));
  pg::get_call_site_state<PredictionRows>(args).return_rows(
      args, classifier.shared_config(),
      prediction != nullptr ? prediction->rank_labels(top_k) : std::vector<RankedLabel>());
  return pg::return_void();
}

}  // namespace

SQL_FUNCTION(connotation_classify_0_2) {
  const std::optional<double> threshold = get_threshold_argument(args, 2);
  Classifier& classifier = open_model_argument(args, 1, AccessLevel::classify).get_classifier();
  const Prediction* prediction = predict(classifier, get_body_argument(args, 0));
  const std::optional<LabelId> label =
      prediction != nullptr ? classifier.select_label(*prediction, threshold) : std::nullopt;
  return label ? pg::Value(classifier.config().labels().names()[*label]) : pg::Value();
}

SQL_FUNCTION(connotation_classify_multi) {
  const std::optional<double> threshold = get_threshold_argument(args, 2);
  Classifier& classifier = open_model_argument(args, 1, AccessLevel::classify).get_classifier();
  const Prediction* prediction = predict(classifier, get_body_argument(args, 0));
  if (prediction == nullptr) {
    return std::nullopt;
  }
  return list_label_names(classifier.config().labels(),
                          classifier.select_labels(*prediction, threshold));
}

SQL_FUNCTION(connotation_probability_0_2) {
  Classifier& classifier = open_model_argument(args, 2, AccessLevel::classify).get_classifier();
  const std::optional<std::string_view> text = get_body_argument(args, 0);
  const std::optional<LabelId> label =
      classifier.config().labels().parse(args.get_text(1).value_or(""), text.value_or(""));
  const Prediction* prediction = label ? predict(classifier, text) : nullptr;
  return prediction != nullptr ? pg::Value(prediction->probability(*label)) : pg::Value();
}

SQL_FUNCTION(connotation_predict_0_2) {
  return return_top_labels(args, open_model_argument(args, 1, AccessLevel::classify), kMaxLabels);
}

SQL_FUNCTION(connotation_predict_top_k) {
  return return_top_labels(args, open_model_argument(args, 1, AccessLevel::classify),
                           get_top_k_argument(args, 2));
}

SQL_FUNCTION(connotation_predict_default_top_k) {
  return return_top_labels(
      args, operations::open_model(storage::kDefaultModelName, AccessLevel::classify),
      get_top_k_argument(args, 1));
}

SQL_FUNCTION(connotation_explain_0_2) {
  Classifier& classifier = open_model_argument(args, 1, AccessLevel::classify).get_classifier();
  Explanation explanation;
  const Prediction* prediction = predict(classifier, get_body_argument(args, 0), &explanation);
  pg::ResultSet rows(args);
  if (prediction == nullptr) {
    return pg::return_void();
  }
  for (const RankedLabel& ranked : prediction->rank_labels()) {
    explanation.add_prior(ranked.label, 0);  // for the methods that have no prior
  }
  std::vector<Explanation::Contribution> contributions = explanation.sort_by_magnitude();
  std::erase_if(contributions, [&](const auto& contribution) {
    return !classifier.totals().is_trained(contribution.label);
  });
  for (const Explanation::Contribution& contribution : contributions) {
    rows.add({contribution.token.empty() ? pg::Value() : pg::Value(contribution.token),
              contribution.type, classifier.config().labels().names()[contribution.label],
              contribution.weight,
              format_weight_bar(contribution.weight, contributions.front().weight)});
  }
  return pg::return_void();
}

SQL_FUNCTION(connotation_tokens_0_2) {
  const ModelConfig& config =
      *open_model_argument(args, 1, AccessLevel::classify).get_cached().config();
  const std::optional<std::string_view> text = get_body_argument(args, 0);
  if (!text) {
    return std::nullopt;
  }
  const TokenizedText tokens = config.tokenize(*text, backend::get_scoring_state());
  auto word = tokens.list.begin();
  return pg::Value::make_text_array(count_words(tokens), [&](std::size_t /*index*/) {
    word = std::find_if(word, tokens.list.end(), std::mem_fn(&Token::is_word));
    return tokens.text(*word++);
  });
}

}  // namespace connotation::api
