#include "core/training/fit/multi_label_dataset.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/common/interrupt.hpp"
#include "core/methods/multi_label/text_terms.hpp"

namespace connotation {
namespace {

// A name such as "food-safety" or "how_long" is several words.
std::string split_label_name(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](char character) { return character == '_' || character == '-'; },
      ' ');
  return name;
}

bool is_name_term(const Feature& feature, const TokenizedText& tokens) {
  return feature.type == FeatureType::bigram
             ? feature.token > 0 && feature.token < tokens.list.size()
             : !is_common_feature(feature, tokens);
}

}  // namespace

MultiLabelDataset::MultiLabelDataset(Classifier& classifier, const ExampleSource& examples,
                                     const FitPlan& plan,
                                     std::span<const std::string> unlabelled_texts,
                                     TextEmbedder* embedder, Vocabulary vocabulary)
    : classifier_(classifier),
      embedder_(embedder),
      vocabulary_(std::move(vocabulary)),
      examples_(plan.sample.size()),
      example_indexes_(plan.sample.size()),
      unlabelled_(unlabelled_texts.size()),
      label_names_(plan.text_counts.size()) {
  std::vector<std::uint32_t> ranked(plan.sample.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::size_t comparison_count = 0;
  std::sort(ranked.begin(), ranked.end(), [&](std::uint32_t a, std::uint32_t b) {
    check_interrupt_at(comparison_count++);
    return get_rank(plan.sample[a]) < get_rank(plan.sample[b]);
  });
  double mean_weight = 0;
  std::size_t dataset_bytes = 0;
  for (std::uint32_t rank = 0; rank < ranked.size(); ++rank) {
    example_indexes_[ranked[rank]] = rank;
    mean_weight += static_cast<double>(plan.sample[ranked[rank]].weight) / std::ssize(ranked);
    dataset_bytes += plan.sample[ranked[rank]].dataset_bytes;
  }
  // Growing the array instead would copy it, and briefly take twice the memory.
  elements_.reserve(dataset_bytes / sizeof(Element));
  vectorize_all(examples, plan, unlabelled_texts);
  if (vocabulary_.trim()) {
    vectorize_all(examples, plan, unlabelled_texts);  // evictions renumbered the columns
  }
  for (Sample& example : examples_) {
    example.weight = static_cast<float>(example.weight / mean_weight);
  }
}

void MultiLabelDataset::vectorize_all(const ExampleSource& examples, const FitPlan& plan,
                                      std::span<const std::string> unlabelled_texts) {
  elements_.clear();
  for (const LabelId label : plan.labels) {
    vectorize(split_label_name(classifier_.config().labels().names()[label]), TextRole::label_name,
              label_names_[label]);
  }
  for_each_sampled_example(examples, plan, [&](const Example& example, std::size_t index) {
    const SampledExample& sampled = plan.sample[index];
    Sample& sample = examples_[example_indexes_[index]];
    sample = {example.labels, sampled.weight, sampled.fold, sampled.is_scored};
    vectorize(example.text, TextRole::example, sample);
  });
  for (std::size_t i = 0; i < unlabelled_texts.size(); ++i) {
    vectorize(unlabelled_texts[i], TextRole::unlabelled, unlabelled_[i]);
  }
}

// With a total count of 1, a feature gives the SVM no information beyond that count.
std::optional<Vocabulary::Column> MultiLabelDataset::try_add_column(const Feature& feature,
                                                                    const TokenizedText& tokens,
                                                                    TextRole role) {
  if (role == TextRole::unlabelled) {
    return std::nullopt;
  }
  const FeatureTable& feature_table = classifier_.feature_table();
  const auto total_count = static_cast<float>(
      get_total_count(feature_table.rows().get(feature_table.index().probe(feature.key))));
  if (total_count < (role == TextRole::label_name ? 1.0F : 2.0F) ||
      !vocabulary_.admits({total_count, feature.key})) {
    return std::nullopt;
  }
  const Vocabulary::Column column =
      vocabulary_.add({feature.key, total_count, 1, feature.type, format_feature(feature, tokens)});
  last_element_indexes_.resize(
      std::max<std::size_t>(last_element_indexes_.size(), column.index + 1));
  return column;
}

void MultiLabelDataset::vectorize(std::string_view text, TextRole role, Sample& sample) {
  check_interrupt();
  const TokenizedText tokens = classifier_.config().tokenize(text, state_);
  if (count_words(tokens) == 0) {
    return;  // a label name such as "+"
  }
  const std::size_t first_element = elements_.size();
  const bool is_name = role == TextRole::label_name;
  sample.term_count = 0;
  sample.squared_norm = 0;
  const auto add_term = [&](const Feature& feature, float multiplier) {
    if (is_name && !is_name_term(feature, tokens)) {
      return;
    }
    ++sample.term_count;
    sample.squared_norm += multiplier * multiplier;
    std::optional<Vocabulary::Column> column = vocabulary_.find(feature.key);
    if (!column) {
      column = try_add_column(feature, tokens, role);
    }
    if (!column) {
      return;
    }
    // Repeated occurrences of a feature share one element.
    std::uint32_t& index = last_element_indexes_[column->index];
    if (index < first_element || index >= elements_.size() ||
        elements_[index].feature != column->index) {
      index = elements_.size();
      elements_.push_back({column->index, 0});
    }
    elements_[index].value += multiplier;
  };
  const float scale =
      for_each_term(extract_text_features(tokens, state_.features), tokens, add_term);
  for (Element& element : std::span(elements_).subspan(first_element)) {
    element.value *= scale;
  }
  sample.squared_norm *= scale * scale;
  sample.first_element = static_cast<std::uint32_t>(first_element);
  sample.element_count = static_cast<std::uint32_t>(elements_.size() - first_element);
  if (embedder_ != nullptr) {
    sample.embedding = embedder_->embed(tokens);
  }
}

}  // namespace connotation
