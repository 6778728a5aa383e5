// The user-chosen settings of a model, and their serialization.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/format/codec.hpp"
#include "core/methods/registry.hpp"
#include "core/model/label_set.hpp"
#include "core/model/prediction.hpp"
#include "core/text/language_config.hpp"

namespace connotation {

// Returns `threshold` if it is in [0, 1], and throws otherwise.
double check_threshold(double threshold);

void encode_label_thresholds(std::string& out, const LabelThresholds& thresholds);
LabelThresholds decode_label_thresholds(ByteReader& reader);

inline constexpr double kDefaultMultiLabelThreshold = 0.5;

// The defaults are the settings of the built-in model.
struct Settings {
  const Method* method = &kBayes;
  LanguageConfig language;
  LabelSet labels;
  double threshold = 0.7;
  PreprocessSteps preprocess = method->default_preprocess;

  // A text has any number of labels, and each label has its own probability.
  bool multi_label = false;

  // These override `threshold`, and the thresholds that a fit chose.
  LabelThresholds label_thresholds = {};

  // The model has counts from 0.1.0, so `preprocess` is empty until they are deleted.
  bool has_legacy_counts = false;

  // Applies to the settings of a model that holds counts from 0.1.0.
  void set_legacy_counts();

  // Throws if a threshold is out of range, `language` is malformed, or `method` does not suit
  // the labels. Stored settings get no other check, so this must not depend on ICU's data.
  void check() const;

  // Hashes the settings that determine what counts mean: the method, the language, the steps,
  // `multi_label` and the first `label_count` labels. Stored in segments.
  [[nodiscard]] std::uint64_t compute_fingerprint(std::size_t label_count) const;

  // Whether counts trained under `other` are valid under these settings.
  [[nodiscard]] bool is_compatible_with(const Settings& other) const;

  // The oldest format version that can represent these settings.
  [[nodiscard]] int get_format_version() const;

  void write(std::string& out, int format_version) const;
  static Settings read(ByteReader& reader, int format_version);

  bool operator==(const Settings&) const = default;
};

}  // namespace connotation
