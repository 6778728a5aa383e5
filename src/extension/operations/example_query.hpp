// A user's SELECT that returns labelled texts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/training/example.hpp"
#include "core/training/label_parser.hpp"

namespace connotation::operations {

// Whether a query may return a third column, of row weights.
enum class WeightColumn : std::uint8_t { forbidden, optional };

class ExampleQuery {
 public:
  // Both throw unless `sql` is one read-only SELECT that returns a text and a label. The
  // constructor takes UTF-8. A user's query must keep its bytes, so it must use
  // from_server_encoding().
  explicit ExampleQuery(std::string_view sql);
  static ExampleQuery from_server_encoding(std::string_view sql,
                                           WeightColumn weight_column = WeightColumn::forbidden);

  // The query as a FROM item in the server encoding, with the text columns "body" and "label".
  [[nodiscard]] const std::string& from_item() const { return from_item_; }

  // Runs the query under the active snapshot. Skips rows with a NULL text, no label or a weight of
  // 0.
  void run(const Settings& settings, const ExampleVisitor& visit,
           const UnknownLabelHandler& on_unknown_label = {}) const;

 private:
  ExampleQuery() = default;

  std::string from_item_;
  bool has_weights_ = false;
};

}  // namespace connotation::operations
