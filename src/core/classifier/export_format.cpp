#include "core/classifier/export_format.hpp"

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/common/error.hpp"
#include "core/common/hash.hpp"
#include "core/common/message_format.hpp"
#include "core/format/codec.hpp"
#include "core/format/column_layout.hpp"
#include "core/format/page.hpp"
#include "core/format/sparse_row.hpp"
#include "core/methods/bayes/weight_calculator.hpp"

namespace connotation {
namespace {

constexpr std::string_view kMagic = "connotation\n";
constexpr std::size_t kMaxExportBytes = std::size_t{1000} << 20;  // a bytea holds just under 1 GB

// Small enough that thousands of such models can be summed without overflow.
constexpr std::int64_t kMaxValue = std::int64_t{1} << 48;

// Far above any fitted value, but small enough that float scores stay finite.
constexpr double kMaxParameter = 1e12;

// Calls `read`, and converts corrupt_data to invalid_import: the bytes are an argument, not a
// stored model.
template <typename Read>
void translate_corruption_errors(Read&& read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.code != ErrorCode::corrupt_data) {
      throw;
    }
    throw Error(ErrorCode::invalid_import, "exported model is incomplete or altered",
                "Pass the whole result of connotation_export, unchanged, as bytea.", error.detail);
  }
}

bool is_in_range(std::int64_t value) { return value >= -kMaxValue && value <= kMaxValue; }

// Validates the columns of `row`, and adds its counts to the tokens of `count_sums`.
void verify_row(SparseRow row, const Settings& settings, bool fitted, Totals& count_sums) {
  if (row.empty()) {
    throw_corrupt_data("An entry has an empty row.");
  }
  for (SparseRowReader reader(row); reader.next();) {
    const std::uint32_t column = reader.column();
    if (reader.value() == 0 || !is_in_range(reader.value())) {
      throw_corrupt_data("Column " + std::to_string(column) + " has the invalid value " +
                         std::to_string(reader.value()) + ".");
    }
    const LabelId label = get_column_label(column);
    const bool has_label =
        label < settings.labels.size() || (label == kAllTextsLabel && settings.multi_label);
    if (!has_label || (is_fitted_column(column) && !fitted)) {
      throw_corrupt_data("Column " + std::to_string(column) + " is not valid in " +
                         (fitted ? "a fitted" : "an unfitted") + " model with " +
                         std::to_string(settings.labels.size()) + " labels.");
    }
    if (get_column_block(column) == ColumnBlock::count) {
      std::int64_t& sum = count_sums.get_label(label).tokens;
      sum = add_checked(sum, reader.value());
    }
  }
}

void verify_label_totals(const std::string& label_name, const LabelTotals& totals,
                         std::int64_t count_sum) {
  if (totals.tokens != count_sum) {
    throw_corrupt_data("Label " + quote_value(label_name) + " has a token total of " +
                       std::to_string(totals.tokens) + ", but its counts sum to " +
                       std::to_string(count_sum) + ".");
  }
  if (totals.tokens > kMaxValue || !is_in_range(totals.texts) ||
      !is_in_range(totals.extra_weight)) {
    throw_corrupt_data("A total of label " + quote_value(label_name) + " exceeds " +
                       std::to_string(kMaxValue) + " in magnitude.");
  }
}

void verify_fit_summary(const FitSummary& summary) {
  const double accuracy = summary.validation_accuracy.value_or(0);
  if (summary.timestamp || !is_in_range(summary.trained_text_count.value_or(0)) || accuracy < 0 ||
      accuracy > 1) {
    throw_corrupt_data("The summary of the fit is invalid.");
  }
}

}  // namespace

void write_export(const Settings& settings, const Totals& totals, EntryStream& entries,
                  const std::function<void(std::string_view)>& sink) {
  XXH3_state_t checksum{};
  XXH3_64bits_reset(&checksum);
  std::size_t written_bytes = 0;
  std::string chunk(kMagic);
  const auto flush = [&] {
    written_bytes += chunk.size();
    if (written_bytes > kMaxExportBytes) {
      throw Error(ErrorCode::limit_exceeded, "model is too large for one value",
                  "An export holds at most 1000 MB. Prune the model, or count fewer rows at once.");
    }
    XXH3_64bits_update(&checksum, chunk.data(), chunk.size());
    sink(chunk);
    chunk.clear();
  };
  // Only a fit by 0.1.0 has no summary.
  const int format_version =
      totals.fit_summary == FitSummary() ? settings.get_format_version() : kPreprocessFormatVersion;
  write_varint(chunk, format_version);
  settings.write(chunk, format_version);
  // Equal models must have equal exports.
  Totals exported_totals = totals;
  exported_totals.fit_summary.timestamp.reset();
  exported_totals.write(chunk);
  write_pages(entries, [&](std::string_view page, std::uint64_t /*last_key*/) {
    write_string(chunk, page);
    flush();
  });
  write_fixed(chunk, std::uint64_t{XXH3_64bits_digest(&checksum)});
  sink(chunk);
}

ExportReader::ExportReader(std::string_view bytes) {
  translate_corruption_errors([&] {
    if (!bytes.starts_with(kMagic)) {
      throw_corrupt_data("The data does not start with the export header.");
    }
    // A later format version may use another checksum, so the version is checked first.
    check_format_version(
        static_cast<std::int64_t>(ByteReader(bytes.substr(kMagic.size())).read_varint()));
    ByteReader reader(verify_checksum(bytes));
    reader.read_bytes(kMagic.size());
    const auto format_version = static_cast<int>(reader.read_varint());
    settings_ = Settings::read(reader, format_version);
    totals_ = Totals::read(reader);
    pages_ = reader.rest();
    if (totals_.labels.size() != settings_.labels.size()) {
      throw_corrupt_data("The settings have " + std::to_string(settings_.labels.size()) +
                         " labels, but the totals have " + std::to_string(totals_.labels.size()) +
                         ".");
    }
  });
}

EntryStreamPtr ExportReader::entries() const {
  return read_pages([reader = ByteReader(pages_)]() mutable { return reader.read_string(); });
}

void ExportReader::verify() const {
  translate_corruption_errors([&] {
    Totals count_sums(totals_.labels.size());
    ByteReader pages(pages_);
    for (const EntryStreamPtr stream = read_pages([&] { return pages.read_string(); });
         const FeatureEntry* entry = stream->next();) {
      check_utf8(entry->text);
      verify_row(entry->row, settings_, totals_.is_fitted(), count_sums);
    }
    if (!pages.at_end()) {
      throw_corrupt_data("The data has " + std::to_string(pages.rest().size()) +
                         " bytes after its last page.");
    }
    for (std::size_t label = 0; label < totals_.labels.size(); ++label) {
      verify_label_totals(settings_.labels.names()[label], totals_.labels[label],
                          count_sums.labels[label].tokens);
    }
    if (totals_.all_texts ? !settings_.multi_label : settings_.multi_label && !totals_.is_zero()) {
      throw_corrupt_data("The totals and the settings disagree on multi_label.");
    }
    verify_label_totals("all texts", totals_.get_label(kAllTextsLabel),
                        count_sums.get_label(kAllTextsLabel).tokens);
    if (totals_.is_fitted() && !settings_.method->supports_fit) {
      throw_corrupt_data("The data has fitted weights, but method " +
                         quote_value(settings_.method->name) + " cannot be fitted.");
    }
    check_scoring_version(totals_);
    verify_fit_summary(totals_.fit_summary);
    for (const double parameter : totals_.fit_parameters) {
      if (!(std::abs(parameter) <= kMaxParameter)) {
        throw_corrupt_data("Fit parameter " + format_double(parameter) + " is out of range.");
      }
    }
  });
}

}  // namespace connotation
