#include <gtest/gtest.h>

#include "core/classifier/export_format.hpp"
#include "unit/support/export_helpers.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

// A valid model, which each test corrupts in one way.
struct ExportFormat : testing::Test {
  ExportFormat() {
    totals.labels[0] = {2, 3};
    totals.labels[1] = {1, 5};
  }

  [[nodiscard]] std::string export_model() const {
    return export_to_string(settings, totals, *make_entry_stream(model));
  }

  static std::optional<ErrorCode> get_import_error(std::string_view bytes) {
    return get_error_code([&] { ExportReader(bytes).verify(); });
  }

  Settings settings{&kProduct, make_language_config("tr", WordList{"yok"}, {}), LabelSet(), 0.25};
  Totals totals{4};
  ReferenceModel model{{"good", {{0, 3}, {1, 1}}}, {"kötü", {{1, 4}}}};
};

TEST_F(ExportFormat, RoundTripsSettingsTotalsAndEntries) {
  totals.pruned = true;
  const std::string bytes = export_model();
  const ExportReader data(bytes);
  data.verify();
  EXPECT_EQ(data.settings(), settings);
  EXPECT_EQ(data.totals().labels, totals.labels);
  EXPECT_TRUE(data.totals().pruned);
  EXPECT_EQ(read_reference_model(data.entries()), model);
}

// Otherwise 0.1.0 would report the export as corrupt, instead of as newer.
TEST_F(ExportFormat, WritesFitSummaryInVersion2) {
  const auto get_version = [](std::string_view bytes) { return bytes.at(bytes.find('\n') + 1); };
  settings.method = &kBayes;
  settings.set_legacy_counts();
  totals.fit_parameters = {1.0, -2.0};
  EXPECT_EQ(get_version(export_model()), 1);
  totals.fit_summary.trained_text_count = 3;
  const std::string bytes = export_model();
  EXPECT_EQ(get_version(bytes), 2);
  EXPECT_EQ(ExportReader(bytes).settings(), settings);
}

TEST_F(ExportFormat, RejectsLaterVersionBeforeVerifyingChecksum) {
  std::string bytes = export_model();
  bytes.at(bytes.find('\n') + 1) = kLatestFormatVersion + 1;
  EXPECT_EQ(get_import_error(bytes), ErrorCode::unsupported);
}

// The remaining exports have valid checksums, so they test the validation behind the checksum.

TEST_F(ExportFormat, RejectsEveryTruncation) {
  const std::string payload = strip_checksum(export_model());
  for (std::size_t size = payload.find('\n') + 2; size < payload.size(); ++size) {
    ASSERT_EQ(get_import_error(add_checksum(payload.substr(0, size))), ErrorCode::invalid_import)
        << size;
  }
}

TEST_F(ExportFormat, RejectsUnknownFlag) {
  std::string header = "connotation\n\x01";
  settings.write(header, 1);
  std::string payload = strip_checksum(export_model());
  ASSERT_TRUE(payload.starts_with(header));
  payload.at(header.size()) = 32;
  EXPECT_EQ(get_import_error(add_checksum(payload)), ErrorCode::invalid_import);
}

TEST_F(ExportFormat, RejectsTrailingBytes) {
  EXPECT_EQ(get_import_error(add_checksum(strip_checksum(export_model()) + "more")),
            ErrorCode::invalid_import);
}

TEST_F(ExportFormat, RejectsTotalsThatDifferFromCountSums) {
  ++totals.labels[1].tokens;
  EXPECT_EQ(get_import_error(export_model()), ErrorCode::invalid_import);
}

TEST_F(ExportFormat, RejectsMismatchedLabelCount) {
  totals.labels.pop_back();
  EXPECT_EQ(get_import_error(export_model()), ErrorCode::invalid_import);
}

TEST_F(ExportFormat, RejectsInvalidColumn) {
  for (const std::uint32_t column : {4U, to_fitted_column(0)}) {
    model["odd"] = {{column, 1}};
    EXPECT_EQ(get_import_error(export_model()), ErrorCode::invalid_import) << column;
  }
}

TEST_F(ExportFormat, RejectsCountsThatCouldOverflow) {
  model["huge"] = {{2, std::int64_t{1} << 60}};
  totals.labels[2] = {1, std::int64_t{1} << 60};
  EXPECT_EQ(get_import_error(export_model()), ErrorCode::invalid_import);
}

TEST_F(ExportFormat, RejectsInvalidUtf8Token) {
  model["\xff"] = {{2, 1}};
  totals.labels[2] = {1, 1};
  EXPECT_EQ(get_import_error(export_model()), ErrorCode::invalid_import);
}

TEST_F(ExportFormat, RejectsFitParametersForUnfittableMethod) {
  totals.fit_parameters = {1.0};
  EXPECT_EQ(get_import_error(export_model()), ErrorCode::invalid_import);
}

TEST_F(ExportFormat, RejectsOutOfRangeFitParameter) {
  settings.method = &kBayes;
  totals.fit_parameters = {1.0, -2.0};
  EXPECT_EQ(get_import_error(export_model()), std::nullopt);
  totals.fit_parameters = {1e300, -2.0};
  EXPECT_EQ(get_import_error(export_model()), ErrorCode::invalid_import);
}

TEST_F(ExportFormat, RejectsInvalidSettings) {
  settings.threshold = 2;
  EXPECT_EQ(get_import_error(export_model()), ErrorCode::invalid_argument);
}

}  // namespace
}  // namespace connotation::testing_model
