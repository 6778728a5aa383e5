// Builds predictions for tests.
#pragma once

#include <cmath>
#include <initializer_list>

#include "core/model/prediction.hpp"

namespace connotation::testing_model {

inline Prediction make_prediction(std::initializer_list<double> odds_by_label) {
  Prediction prediction;
  for (const double odds : odds_by_label) {
    prediction.scores.push_back(std::log(odds));
  }
  return prediction;
}

}  // namespace connotation::testing_model
