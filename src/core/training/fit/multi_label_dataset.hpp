// The examples of a multi-label fit as sparse vectors. A vector does not depend on the counts, so
// all folds and labels share one dataset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/classifier/classifier.hpp"
#include "core/training/fit/fit_plan.hpp"
#include "core/training/fit/linear_svm.hpp"
#include "core/training/fit/text_embedder.hpp"
#include "core/training/fit/vocabulary.hpp"

namespace connotation {

class MultiLabelDataset {
 public:
  using Element = SparseDataset::SparseElement;

  struct Sample {
    LabelList labels = {};
    float weight = 1;  // the mean over the examples is 1
    std::uint32_t fold = 0;
    bool is_scored = false;  // when its fold is held out
    std::uint32_t term_count = 0;
    std::uint32_t first_element = 0;
    std::uint32_t element_count = 0;
    float squared_norm = 0;        // includes the terms that have no column
    TextEmbedding embedding = {};  // empty without embeddings
  };

  // `classifier` must be fully loaded, and have the counts of every example. `embedder` may be
  // null. `vocabulary` must be empty.
  MultiLabelDataset(Classifier& classifier, const ExampleSource& examples, const FitPlan& plan,
                    std::span<const std::string> unlabelled_texts, TextEmbedder* embedder,
                    Vocabulary vocabulary);

  // In the order of get_rank(), so that no result depends on the order of the query's rows.
  [[nodiscard]] std::span<const Sample> examples() const { return examples_; }

  // Converts an index into FitPlan::sample to one into examples().
  [[nodiscard]] std::size_t get_example_index(std::size_t sample_index) const {
    return example_indexes_[sample_index];
  }

  // Indexed like the constructor's `unlabelled_texts`.
  [[nodiscard]] std::span<const Sample> unlabelled() const { return unlabelled_; }

  // The words of each label's name, by LabelId.
  [[nodiscard]] std::span<const Sample> label_names() const { return label_names_; }

  [[nodiscard]] std::span<const Element> get_elements(const Sample& sample) const {
    return {elements_.data() + sample.first_element, sample.element_count};
  }

  // The features with a total count of at least 2, and those of the label names.
  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  enum class TextRole : std::uint8_t { example, unlabelled, label_name };

  void vectorize_all(const ExampleSource& examples, const FitPlan& plan,
                     std::span<const std::string> unlabelled_texts);
  void vectorize(std::string_view text, TextRole role, Sample& sample);
  std::optional<Vocabulary::Column> try_add_column(const Feature& feature,
                                                   const TokenizedText& tokens, TextRole role);

  Classifier& classifier_;
  TextEmbedder* embedder_;
  Vocabulary vocabulary_;
  HugePageVector<Element> elements_;
  std::vector<Sample> examples_;
  std::vector<std::uint32_t> example_indexes_;
  std::vector<Sample> unlabelled_;
  std::vector<Sample> label_names_;

  // Scratch buffers.
  ScoringState state_;
  std::vector<std::uint32_t> last_element_indexes_;  // by column; may be stale
};

}  // namespace connotation
