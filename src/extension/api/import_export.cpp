// SQL functions that move models between databases.
#include "core/classifier/export_format.hpp"
#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"
#include "extension/api/arguments.hpp"
#include "extension/operations/import.hpp"
#include "extension/operations/import_fit.hpp"
#include "extension/pg/spi.hpp"

namespace connotation::api {
namespace {

using operations::ImportMode;

std::optional<ImportMode> find_import_mode(std::string_view name) {
  const std::string normalized = normalize_name(name);
  if (normalized == "replace") {
    return ImportMode::replace;
  }
  return normalized == "add" ? std::optional(ImportMode::add) : std::nullopt;
}

ImportMode parse_import_mode(std::optional<std::string_view> name) {
  if (!name) {
    return ImportMode::fill;
  }
  if (const std::optional<ImportMode> mode = find_import_mode(*name)) {
    return *mode;
  }
  throw Error(ErrorCode::invalid_argument, "unknown mode " + quote_value(*name),
              R"(The modes are "replace" and "add".)");
}

// Otherwise connotation_import(data, 'replace') would silently create a model named "replace".
void check_model_name_is_not_mode(const operations::Model& model) {
  if (find_import_mode(model.name()) && model.find_config() == nullptr) {
    throw Error(ErrorCode::invalid_argument, quote_value(model.name()) + " is a mode, not a model",
                "Write mode => " + pg::quote_sql_literal(model.name()) +
                    ". To create a model with this name, pass a mode as well.");
  }
}

}  // namespace

SQL_FUNCTION(connotation_export_0_2) {
  const storage::ModelReader reader =
      open_model_argument(args, 0, AccessLevel::inspect).make_reader();
  pg::ByteaBuilder bytes;
  write_export(reader.config()->settings(), reader.totals(), *reader.entries(), std::ref(bytes));
  return bytes.value();
}

SQL_FUNCTION(connotation_import_0_2) {
  const std::string_view bytes = pg::require_argument(args.get_bytes(0), "data");
  const operations::Model model = open_model_argument(args, 1, AccessLevel::manage);
  const ImportMode mode = parse_import_mode(args.get_text(2));
  if (mode == ImportMode::fill) {
    check_model_name_is_not_mode(model);
  }
  operations::import_model(model, bytes, mode);
  return pg::return_void();
}

SQL_FUNCTION(connotation_import_fit) {
  operations::import_fitted_weights(open_model_argument(args, 1, AccessLevel::manage),
                                    pg::require_argument(args.get_bytes(0), "data"));
  return pg::return_void();
}

}  // namespace connotation::api
