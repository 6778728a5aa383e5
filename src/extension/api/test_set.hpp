// The labelled rows of a query that a model is evaluated on.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/evaluation/cross_validation.hpp"
#include "extension/operations/example_query.hpp"
#include "extension/operations/open_model.hpp"
#include "extension/pg/fmgr.hpp"

namespace connotation::api {

class TestSet {
 public:
  // Reads the arguments (query, model).
  explicit TestSet(const pg::FunctionArgs& args);

  [[nodiscard]] std::string_view model_name() const { return model_.name(); }
  [[nodiscard]] const Settings& settings() const { return config_->settings(); }

  // The model's labels, followed by those of the rows classified so far that it lacks.
  [[nodiscard]] const std::vector<std::string>& label_names() const { return label_names_; }

  // Classifies each row with the model. Warns about the labels that the model lacks.
  void classify_rows(const PredictionVisitor& visit);

  // Classifies each row with a model that is trained on the other folds. Reads the arguments
  // (folds, fit) after the first two.
  void cross_validate_rows(const pg::FunctionArgs& args, const PredictionVisitor& visit) const;

 private:
  LabelId add_unknown_label(std::string_view name);

  operations::Model model_;
  ModelConfigPtr config_;
  operations::ExampleQuery query_;
  std::vector<std::string> label_names_;
  std::map<std::string, LabelId> unknown_labels_;  // by normalized name
};

}  // namespace connotation::api
