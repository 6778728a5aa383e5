#include "extension/operations/import.hpp"

#include "core/classifier/export_format.hpp"
#include "core/common/message_format.hpp"
#include "extension/operations/trigger_checks.hpp"
#include "extension/storage/segment_merge.hpp"
#include "extension/storage/segment_replace.hpp"

namespace connotation::operations {
namespace {

// Returns an error detail, or "" if counts have the same meaning under both settings.
std::string describe_difference(const Settings& model, const Settings& data) {
  if (model.method != data.method) {
    return "The model's method is " + quote_value(model.method->name) + ", and the data's is " +
           quote_value(data.method->name) + ".";
  }
  if (model.multi_label != data.multi_label) {
    return model.multi_label ? "The model is multi-label, and the data is not."
                             : "The data is multi-label, and the model is not.";
  }
  if (model.labels.names() != data.labels.names()) {
    return "The model's labels are " + quote_value_list(model.labels.names()) +
           ", and the data's are " + quote_value_list(data.labels.names()) + ".";
  }
  if (model.preprocess != data.preprocess) {
    const auto format_steps = [](PreprocessSteps steps) {
      return steps.empty() ? "none" : quote_value_list(steps.list_names());
    };
    return "The model's preprocessing steps are " + format_steps(model.preprocess) +
           ", and the data's are " + format_steps(data.preprocess) + ".";
  }
  return model.language != data.language ? "Their locales, negators or shifters differ." : "";
}

// Returns false if the data must fill the model instead: if the model does not exist, or is empty
// and must turn preprocessing off for counts from 0.1.0.
bool try_add_counts(const Model& model, const ExportReader& data, std::size_t data_bytes) {
  if (data.totals().is_fitted()) {
    throw Error(ErrorCode::invalid_argument, "cannot add a fitted model to another",
                "Counts add up, but fitted weights do not. Add unfitted models, then fit the sum.");
  }
  const storage::MaintenanceLock lock(model.name());
  if (lock.config() == nullptr) {
    return false;
  }
  Settings settings = lock.config()->settings();
  const bool adopts_legacy_counts = data.settings().has_legacy_counts &&
                                    !settings.preprocess.empty() &&
                                    storage::read_current_totals(lock).empty();
  if (adopts_legacy_counts) {
    settings.set_legacy_counts();
  }
  if (const std::string detail = describe_difference(settings, data.settings()); !detail.empty()) {
    throw Error(ErrorCode::invalid_argument,
                "cannot add data with other settings to model " + quote_value(model.name()),
                "Create both models with the same arguments.", detail);
  }
  if (!adopts_legacy_counts) {
    storage::append_segment(lock, {data.entries(), data.totals(), data_bytes});
  }
  return !adopts_legacy_counts;
}

}  // namespace

void import_model(const Model& model, std::string_view bytes, ImportMode mode) {
  const ExportReader data(bytes);
  data.verify();
  if (mode == ImportMode::add && try_add_counts(model, data, bytes.size())) {
    return;
  }
  if (mode == ImportMode::replace) {
    storage::discard_invalid_settings(model.name());
  }
  const storage::ExclusiveModelLock lock(model.name());
  if (lock.config() != nullptr) {
    if (mode != ImportMode::replace && !storage::read_current_totals(lock).empty()) {
      throw Error(ErrorCode::wrong_state, "model " + quote_value(model.name()) + " is not empty",
                  "Pass mode => 'replace' to overwrite it, or mode => 'add' to sum the counts.");
    }
    check_not_auto_trained(lock, "replace",
                           "Call connotation_import_fit to replace only its fitted weights, or "
                           "call connotation_detach first.");
    storage::delete_all_segments(lock);
  }
  storage::save_settings(lock, data.settings());
  storage::write_model(lock, data.settings(), data.totals(), [&] { return data.entries(); });
}

}  // namespace connotation::operations
