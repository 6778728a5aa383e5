#include "extension/operations/example_query.hpp"

#include <array>

#include "core/common/message_format.hpp"
#include "core/common/ranges.hpp"
#include "extension/backend/input_text.hpp"
#include "extension/backend/progress_reporter.hpp"
#include "extension/operations/user_query.hpp"
#include "extension/pg/cast.hpp"
#include "extension/pg/spi.hpp"

namespace connotation::operations {
namespace {

constexpr const char* kExampleQueryHint =
    "Pass a query that returns a text and then its label, such as "
    "'SELECT body, label FROM reviews'.";

// Any ratio of two weights fits in a float.
constexpr double kMinRowWeight = 1e-15;
constexpr double kMaxRowWeight = 1e15;

void check_weight_type(pg::TypeRef type) {
  constexpr std::array<Oid, 6> kNumericTypes{INT2OID,   INT4OID,   INT8OID,
                                             FLOAT4OID, FLOAT8OID, NUMERICOID};
  if (ranges::count(kNumericTypes, type.get_scalar_base_type()) == 0) {
    throw Error(ErrorCode::wrong_type,
                "third column of the query must be a number, not " + type.name(),
                "The optional third column is the row's weight.");
  }
}

double get_row_weight(Datum value, bool is_null) {
  const double weight = is_null ? 0 : DatumGetFloat8(value);
  if (is_null || !(weight == 0 || (weight >= kMinRowWeight && weight <= kMaxRowWeight))) {
    throw Error(ErrorCode::invalid_argument,
                "invalid row weight " + (is_null ? "NULL" : format_double(weight)),
                "A weight must be from 1e-15 to 1e15, or 0 to skip the row.");
  }
  return weight;
}

}  // namespace

ExampleQuery::ExampleQuery(std::string_view sql)
    : ExampleQuery(from_server_encoding(pg::to_server_encoding(sql))) {}

ExampleQuery ExampleQuery::from_server_encoding(std::string_view sql, WeightColumn weight_column) {
  const std::initializer_list<QueryColumn> columns{{"body"}, {"label"}};
  const pg::QueryDescription query = describe_user_query(
      sql, columns, kExampleQueryHint, weight_column == WeightColumn::optional ? 1 : 0);
  check_text_column(
      query, 0,
      pg::TypeRef{query.column_types[1]}.is_textual()
          ? "If the text and the label are swapped, put the text first. Otherwise cast it."
          : kExampleQueryHint);
  ExampleQuery result;
  result.has_weights_ = query.column_types.size() > columns.size();
  if (result.has_weights_) {
    check_weight_type({query.column_types.back()});
  }
  const std::initializer_list<QueryColumn> weighted_columns{
      {"body"}, {"label"}, {"weight", "pg_catalog.float8"}};
  result.from_item_ =
      "(" + cast_columns(query, result.has_weights_ ? weighted_columns : columns) + ") AS labelled";
  return result;
}

void ExampleQuery::run(const Settings& settings, const ExampleVisitor& visit,
                       const UnknownLabelHandler& on_unknown_label) const {
  backend::ProgressReporter progress;
  pg::run_select("SELECT * FROM " + from_item_, [&](const Datum* values, const bool* nulls) {
    if (nulls[0] || nulls[1]) {
      return;
    }
    const double weight = has_weights_ ? get_row_weight(values[2], nulls[2]) : 1;
    if (weight == 0) {
      return;
    }
    const std::string_view text = backend::get_input_text(values[0]);
    if (auto labels = parse_labels(settings, pg::get_text(values[1]), text, on_unknown_label)) {
      visit({text, *std::move(labels), weight});
      progress.count_text("read");
    }
  });
}

}  // namespace connotation::operations
