#include "extension/operations/import_fit.hpp"

#include <algorithm>
#include <span>

#include "core/classifier/export_format.hpp"
#include "core/common/message_format.hpp"
#include "extension/storage/segment_replace.hpp"

namespace connotation::operations {
namespace {

// Fitted weights are stored by label id, so the model may differ only by labels added since.
void check_has_exported_labels(const Model& model, std::span<const std::string> labels,
                               std::span<const std::string> exported_labels) {
  if (exported_labels.size() > labels.size() ||
      !std::equal(exported_labels.begin(), exported_labels.end(), labels.begin())) {
    throw Error(ErrorCode::invalid_argument,
                "cannot import a fit with other labels into model " + quote_value(model.name()),
                "Pass an export of the same model that was made after its labels were last "
                "renamed, merged or dropped.",
                "The export's labels are " + quote_value_list(exported_labels) +
                    ", and the model's are " + quote_value_list(labels) + ".");
  }
}

}  // namespace

void import_fitted_weights(const Model& model, std::string_view bytes) {
  const ExportReader data(bytes);
  data.verify();
  const auto lock = model.lock<storage::MaintenanceLock>();
  const Settings& settings = lock.config()->settings();
  check_has_exported_labels(model, settings.labels.names(), data.settings().labels.names());
  if (!settings.is_compatible_with(data.settings())) {
    throw Error(ErrorCode::invalid_argument,
                "cannot import a fit with other settings into model " + quote_value(model.name()),
                "Pass an earlier result of connotation_export for the same model.");
  }
  if (!data.totals().is_fitted()) {
    storage::delete_fitted_weights(lock);
    return;
  }
  const EntryStreamPtr weights = storage::select_columns(data.entries(), true);
  storage::replace_fitted_weights(
      lock, {SortedRun(*weights), data.totals().fit_parameters, data.totals().embedding_set_name,
             data.totals().fit_summary});
}

}  // namespace connotation::operations
