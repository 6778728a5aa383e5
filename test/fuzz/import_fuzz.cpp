// Property: an export with valid checksums is either rejected, or yields probabilities in [0, 1]
// and can be exported again.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "core/classifier/export_format.hpp"
#include "core/evaluation/top_tokens.hpp"
#include "core/format/sorted_run.hpp"
#include "core/training/count_accumulator.hpp"
#include "core/training/fit/fitter.hpp"
#include "fuzz/mutation.hpp"
#include "unit/support/export_helpers.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

constexpr std::array<std::string_view, 3> kTexts{"good good good good good good", "not good", "ok"};

void visit_examples(const ExampleVisitor& visit) {
  for (LabelId label = 0; label < kTexts.size(); ++label) {
    visit({kTexts[label], label});
  }
}

// A single-page export, split into the two regions that have their own checksum.
struct SplitExport {
  std::string header;
  std::string page;

  [[nodiscard]] std::string serialize() const {
    std::string bytes = header;
    write_string(bytes, add_checksum(page));
    return add_checksum(bytes);
  }
};

SplitExport make_valid_export(const Method& method, bool fitted) {
  const auto config = std::make_shared<ModelConfig>(
      Settings{&method, make_language_config("en", WordList{"not", "*n't"}, {}), LabelSet(), 0.7});
  CountAccumulator accumulator(config);
  visit_examples([&](const Example& example) {
    accumulator.add({example.text, example.labels}, scoring_state);
  });
  Totals totals = accumulator.totals();
  const SortedRun counts(*accumulator.counts().drain());
  std::vector<EntryStreamPtr> streams;
  streams.push_back(counts.entries());
  Classifier classifier(config, *counts.entries(), totals);
  std::optional<FittedWeights> fitted_weights;
  if (fitted) {
    fitted_weights = fit_weights(classifier, visit_examples, [](const std::string& /*step*/) {});
    totals.fit_parameters = fitted_weights->parameters;
    streams.push_back(fitted_weights->weights.entries());
  }
  const SortedRun all_entries(*merge_streams(std::move(streams)));
  const std::string bytes = export_to_string(config->settings(), totals, *all_entries.entries());

  SplitExport split_export;
  write_pages(*all_entries.entries(), [&](std::string_view page, std::uint64_t /*last_key*/) {
    std::string length_prefixed;
    write_string(length_prefixed, page);
    split_export = {bytes.substr(0, bytes.find(length_prefixed)), strip_checksum(page)};
  });
  if (split_export.serialize() != bytes) {
    std::abort();
  }
  return split_export;
}

void check_model_is_usable(const ExportReader& data) {
  Classifier classifier(std::make_shared<ModelConfig>(data.settings()), *data.entries(),
                        data.totals());
  for (const std::string_view text : kTexts) {
    Explanation explanation;
    const Prediction* prediction = classifier.predict(text, scoring_state, &explanation);
    for (LabelId label = 0; prediction != nullptr && label < prediction->scores.size(); ++label) {
      if (const double p = prediction->probability(label); !(p >= 0 && p <= 1)) {
        std::abort();
      }
    }
  }
  find_top_tokens(classifier, *data.entries(), 0, 5);
  ExportReader(export_to_string(data.settings(), data.totals(), *data.entries())).verify();
}

void check_import(const std::string& bytes) {
  const std::optional<ErrorCode> code = get_error_code([&] { ExportReader(bytes).verify(); });
  if (!code) {
    check_model_is_usable(ExportReader(bytes));
  } else if (code == ErrorCode::corrupt_data || code == ErrorCode::internal) {
    std::abort();
  }
}

}  // namespace
}  // namespace connotation::testing_model

// The first byte selects a model. The second is the number of edits to apply to the header; the
// remaining edits apply to the page.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace connotation;
  using namespace connotation::testing_model;
  static const std::array valid_exports{
      make_valid_export(kBayes, false), make_valid_export(kBayes, true),
      make_valid_export(kGraham, false), make_valid_export(kProductSplit, false)};
  if (size >= 2) {
    const SplitExport& split_export = valid_exports[data[0] % valid_exports.size()];
    const std::string_view edits(reinterpret_cast<const char*>(data) + 2, size - 2);
    const std::size_t header_edit_bytes = std::min(std::size_t{4} * (data[1] % 16), edits.size());
    check_import(
        SplitExport{apply_mutations(split_export.header, edits.substr(0, header_edit_bytes)),
                    apply_mutations(split_export.page, edits.substr(header_edit_bytes))}
            .serialize());
  }
  return 0;
}
