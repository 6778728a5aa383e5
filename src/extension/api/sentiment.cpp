// SQL functions for sentiment analysis.
#include <string>

#include "core/common/message_format.hpp"
#include "core/preprocess/preprocess.hpp"
#include "core/text/sentences.hpp"
#include "core/training/starter_corpus.hpp"
#include "extension/api/arguments.hpp"
#include "extension/backend/scoring_state.hpp"

namespace connotation::api {
namespace {

// Applies those of `steps` that remove what a reader does not see as the text's own sentences. The
// others would respell the sentences that are returned.
std::string extract_readable_text(std::string_view text, PreprocessSteps steps) {
  steps.remove(PreprocessStep::links);
  steps.remove(PreprocessStep::spelling);
  std::string readable(preprocess_text(text, steps, backend::get_scoring_state().preprocessed));
  if (steps.contains(PreprocessStep::markup)) {
    // That step ends a line with punctuation unless it is hard-wrapped, and ICU breaks at every
    // line.
    char last_visible = 0;
    for (char& byte : readable) {
      if (byte != '\n' && byte != '\r') {
        last_visible = byte == ' ' ? last_visible : byte;
      } else if (last_visible != '.' && last_visible != '!' && last_visible != '?') {
        byte = ' ';
      }
    }
  }
  return readable;
}

}  // namespace

SQL_FUNCTION(connotation_score) {
  const operations::Model model = open_model_argument(args, 1, AccessLevel::classify);
  Classifier& classifier = model.get_classifier();
  const std::optional<PolarLabels>& poles = classifier.poles();
  if (!poles) {
    throw Error(
        ErrorCode::wrong_state,
        "model " + quote_value(model.name()) + " has no positive and negative label",
        "Name them with the arguments positive_label and negative_label of connotation_create.",
        "The model's labels are " + quote_value_list(classifier.config().labels().names()) + ".");
  }
  const std::optional<std::string_view> text = get_body_argument(args, 0);
  const Prediction* prediction =
      text ? classifier.predict(*text, backend::get_scoring_state()) : nullptr;
  if (prediction == nullptr) {
    return std::nullopt;
  }
  return prediction->probability(poles->positive) - prediction->probability(poles->negative);
}

SQL_FUNCTION(connotation_sentences) {
  const std::optional<double> threshold = get_threshold_argument(args, 2);
  Classifier& classifier = open_model_argument(args, 1, AccessLevel::classify).get_classifier();
  const Settings& settings = classifier.config().settings();
  const std::string text =
      extract_readable_text(get_body_argument(args, 0).value_or(""), settings.preprocess);
  pg::ResultSet rows(args);
  std::int32_t ordinal = 0;
  for_each_sentence(text, settings.language.locale, [&](std::string_view sentence) {
    const Prediction* prediction = classifier.predict(sentence, backend::get_scoring_state());
    const std::optional<LabelId> label =
        prediction != nullptr ? classifier.select_label(*prediction, threshold) : std::nullopt;
    rows.add({++ordinal, sentence, label ? pg::Value(settings.labels.names()[*label]) : pg::Value(),
              prediction != nullptr ? pg::Value(prediction->get_answer_probability(label))
                                    : pg::Value()});
  });
  return pg::return_void();
}

// The corpus is part of the library and of no model, so this needs no access.
SQL_FUNCTION(connotation_starter_texts) {
  pg::ResultSet rows(args);
  for_each_starter_text([&](std::string_view text, std::string_view label) {
    rows.add({text, label});
  });
  return pg::return_void();
}

}  // namespace connotation::api
