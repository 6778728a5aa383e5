// The list of classification methods.
//
// To add a method, define its Method in a new file that includes this header (graham.cpp is a short
// example), and add one line to CONNOTATION_FOR_EACH_METHOD.
#pragma once

#include <string_view>

#include "core/methods/scorer.hpp"

// Error messages list the methods in this order.
#define CONNOTATION_FOR_EACH_METHOD(APPLY) \
  APPLY(kBayes)                            \
  APPLY(kGraham)                           \
  APPLY(kProduct)                          \
  APPLY(kProductParity)                    \
  APPLY(kProductSplit)

namespace connotation {

#define CONNOTATION_DECLARE_METHOD(method) extern const Method method;
CONNOTATION_FOR_EACH_METHOD(CONNOTATION_DECLARE_METHOD)
#undef CONNOTATION_DECLARE_METHOD

// Throws unless `method.supports_fit`.
void check_can_fit(const Method& method);

// Returns the method called `name`, ignoring case and surrounding whitespace. Throws if there is
// none.
const Method& find_method(std::string_view name);

}  // namespace connotation
