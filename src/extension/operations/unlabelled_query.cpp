#include "extension/operations/unlabelled_query.hpp"

#include "extension/backend/input_text.hpp"
#include "extension/backend/progress_reporter.hpp"
#include "extension/operations/user_query.hpp"
#include "extension/pg/spi.hpp"

namespace connotation::operations {
namespace {

constexpr const char* kUnlabelledQueryHint =
    "Pass as unlabelled_query a query that returns only a text, such as 'SELECT body FROM "
    "reviews'.";

}  // namespace

UnlabelledQuery::UnlabelledQuery(std::string_view sql) {
  const std::initializer_list<QueryColumn> columns{{"body"}};
  const pg::QueryDescription query = describe_user_query(sql, columns, kUnlabelledQueryHint);
  check_text_column(query, 0, kUnlabelledQueryHint);
  select_ = cast_columns(query, columns);
}

void UnlabelledQuery::run(const TextVisitor& visit) const {
  backend::ProgressReporter progress;
  pg::run_select(select_, [&](const Datum* values, const bool* nulls) {
    if (!nulls[0]) {
      visit(backend::get_input_text(values[0]));
      progress.count_text("read");
    }
  });
}

}  // namespace connotation::operations
