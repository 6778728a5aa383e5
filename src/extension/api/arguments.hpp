// Arguments that several SQL functions share.
#pragma once

#include <optional>
#include <string_view>

#include "core/training/example.hpp"
#include "extension/backend/input_text.hpp"
#include "extension/operations/example_query.hpp"
#include "extension/operations/open_model.hpp"
#include "extension/pg/fmgr.hpp"

namespace connotation::api {

using access::AccessLevel;

inline operations::Model open_model_argument(const pg::FunctionArgs& args, int index,
                                             AccessLevel level) {
  return operations::open_model(pg::require_argument(args.get_text(index), "model"), level);
}

inline std::optional<std::string_view> get_body_argument(const pg::FunctionArgs& args, int index) {
  const std::optional<Datum> body = args.get_datum(index);
  return body ? std::optional(backend::get_input_text(*body)) : std::nullopt;
}

inline operations::ExampleQuery get_query_argument(
    const pg::FunctionArgs& args, int index,
    operations::WeightColumn weight_column = operations::WeightColumn::forbidden) {
  return operations::ExampleQuery::from_server_encoding(
      pg::require_argument(args.get_bytes(index), "query"), weight_column);
}

// std::nullopt stands for the model's own threshold.
inline std::optional<double> get_threshold_argument(const pg::FunctionArgs& args, int index) {
  const std::optional<double> threshold = args.get_float8(index);
  return threshold ? std::optional(check_threshold(*threshold)) : std::nullopt;
}

// Reads a body at `index` and, after it, a label or a text[] of labels. Returns std::nullopt if the
// body is NULL or the row is unlabelled.
inline std::optional<Example> get_example_arguments(const pg::FunctionArgs& args, int index,
                                                    const Settings& settings) {
  const std::optional<std::string_view> text = get_body_argument(args, index);
  const std::optional<Datum> label = args.get_datum(index + 1);
  if (!text || !label) {
    return std::nullopt;
  }
  std::optional<LabelList> labels =
      get_fn_expr_argtype(args.info()->flinfo, index + 1) == TEXTARRAYOID
          ? parse_labels(settings, pg::get_text_array(*label), *text)
          : parse_labels(settings, pg::get_text(*label), *text);
  return labels ? std::optional(Example{*text, *std::move(labels)}) : std::nullopt;
}

}  // namespace connotation::api
