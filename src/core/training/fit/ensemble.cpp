#include "core/training/fit/ensemble.hpp"

#include <cmath>
#include <memory>
#include <numeric>
#include <string>
#include <utility>

#include "core/common/ranges.hpp"

namespace connotation {

void Ensemble::add_validation_sample(const TokenizedText& tokens, const TextEmbedding& embedding,
                                     LabelId label, ValidationSet& validation_set,
                                     SparseDataset& held_out, bool is_teacher) {
  const std::size_t text_index = validation_set.label_indexes.size();
  vectorizer.add_validation_sample(
      tokens, label, {student.bayes_model ? &*student.bayes_model : nullptr, is_teacher},
      validation_set, held_out);
  if (!embeddings) {
    return;
  }
  const std::vector<LabelId>& labels = vectorizer.labels();
  std::vector<Float4> scores;
  for (const auto& [component, head] : embeddings->heads) {
    head.score(embedding, negation_labels, scores);
    for (std::size_t label_index = 0; label_index < labels.size(); ++label_index) {
      validation_set.get_score(text_index, label_index, component) =
          get_lane(scores.data(), labels[label_index]);
    }
  }
}

void Ensemble::set_svm_margins(const SparseDataset& held_out, ValidationSet& validation_set) {
  std::size_t text_index = validation_set.label_indexes.size() - held_out.samples.size();
  for (const SparseDataset::Sample& sample : held_out.samples) {
    const Float4* margins = svm.compute_margins(held_out.get_elements(sample));
    for (std::size_t label_index = 0; label_index < validation_set.label_count; ++label_index) {
      validation_set.get_score(text_index, label_index, kSvmMargin) =
          get_lane(margins, label_index);
    }
    ++text_index;
  }
}

void Ensemble::train_student(SelfTrainer& self_trainer, const Coefficients& coefficients,
                             const Totals& totals) {
  const std::vector<LabelId>& labels = vectorizer.labels();
  ValidationSet text_scores{labels.size(), kComponentCount};
  SparseDataset text_vector;
  const auto score = [&](const TokenizedText& tokens, const TextEmbedding& embedding,
                         std::span<float> logits) {
    text_scores.label_indexes.clear();
    text_scores.component_scores.clear();
    text_vector.samples.clear();
    text_vector.elements.clear();
    add_validation_sample(tokens, embedding, labels.front(), text_scores, text_vector,
                          /*is_teacher=*/true);
    set_svm_margins(text_vector, text_scores);
    for (std::size_t label_index = 0; label_index < labels.size(); ++label_index) {
      if (totals.is_trained(labels[label_index])) {
        logits[labels[label_index]] = static_cast<float>(
            std::inner_product(coefficients.begin(), coefficients.end(),
                               &text_scores.component_scores[label_index * kComponentCount], 0.0));
      }
    }
  };
  Teacher teacher{score, std::vector<double>(totals.labels.size()),
                  embeddings ? &embeddings->statistics : nullptr};
  for (const LabelId label : labels) {
    teacher.example_counts[label] = static_cast<double>(totals.labels[label].texts);
  }
  if (ranges::count_if(teacher.example_counts, [](double count) { return count > 0; }) < 2) {
    return;
  }
  student = self_trainer.train_student(teacher);

  if (student.embedding_head) {
    embeddings->heads.emplace(kSelfTrainedDiscriminantScore, std::move(*student.embedding_head));
  }
}

EntryStreamPtr Ensemble::make_self_trained_entries(const Coefficients& coefficients) {
  return make_callback_stream([this, coefficients,
                               counts = std::shared_ptr(student.counts->entries()),
                               row = std::string()](FeatureEntry& output) mutable {
    const std::vector<LabelId>& labels = vectorizer.labels();
    std::vector<double> weights(labels.size());
    while (const FeatureEntry* entry = counts->next()) {
      const Float4* const student_weights = student.bayes_model->get_weights(entry->key);
      ranges::transform(labels, weights.begin(), [&](LabelId label) {
        return coefficients[kSelfTrainedBayesScore] * get_lane(student_weights, label);
      });
      // For a feature of the vocabulary, the residual has the starter prior.
      if (!vectorizer.vocabulary().find(entry->key)) {
        vectorizer.add_starter_weights(entry->key, coefficients[kStarterPrior], weights);
      }
      SparseRowWriter writer(row);
      for (std::size_t label_index = 0; label_index < labels.size(); ++label_index) {
        writer.add(make_column(ColumnBlock::self_trained_weight, labels[label_index]),
                   std::lrint(weights[label_index] / kSelfTrainedWeightUnit));
      }
      if (!row.empty()) {
        output = {.key = entry->key, .type = entry->type, .text = {}, .row = row};
        return true;
      }
    }
    return false;
  });
}

LinearHead Ensemble::combine_heads(const Coefficients& coefficients) const {
  LinearHead sum = embeddings->heads.begin()->second;
  for (std::vector<Float4>* values : {&sum.bias, &sum.weights}) {
    values->assign(values->size(), Float4{});
  }
  for (const auto& [component, head] : embeddings->heads) {
    sum.add(head, static_cast<float>(coefficients[component]));
  }
  return sum;
}

}  // namespace connotation
