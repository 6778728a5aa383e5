#include "core/classifier/settings.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/common/assert.hpp"
#include "core/common/error.hpp"
#include "core/common/hash.hpp"
#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"

namespace connotation {
namespace {

constexpr std::size_t kMaxListLength = 100000;

// Stored instead of the steps, for Settings::has_legacy_counts.
constexpr unsigned kLegacySteps = PreprocessSteps::kAllBits + 1;

void write_list(std::string& out, std::span<const std::string> list) {
  write_varint(out, list.size());
  for (const std::string& item : list) {
    write_string(out, item);
  }
}

std::vector<std::string> read_list(ByteReader& reader) {
  std::vector<std::string> list(reader.read_count(kMaxListLength));
  for (std::string& item : list) {
    item = reader.read_utf8();
  }
  return list;
}

// Writes the settings that are fixed when a model is created.
void write_immutable_settings(std::string& out, const Settings& settings) {
  write_string(out, settings.method->name);
  write_string(out, settings.language.locale);
  for (const auto* list : {&settings.language.negators, &settings.language.shifters}) {
    write_varint(out, list->has_value() ? 1 : 0);
    if (*list) {
      write_list(out, **list);
    }
  }
}

}  // namespace

double check_threshold(double threshold) {
  if (threshold >= 0 && threshold <= 1) {
    return threshold;
  }
  throw Error(ErrorCode::invalid_argument,
              "threshold " + format_double(threshold) + " is out of range",
              "A threshold is a probability from 0 to 1, such as 0.7.");
}

void encode_label_thresholds(std::string& out, const LabelThresholds& thresholds) {
  write_varint(out, thresholds.size());
  for (const auto& [label, threshold] : thresholds) {
    write_varint(out, label);
    write_double(out, threshold);
  }
}

LabelThresholds decode_label_thresholds(ByteReader& reader) {
  LabelThresholds thresholds;
  for (std::size_t count = reader.read_count(kMaxLabels); count > 0; --count) {
    const auto label = static_cast<LabelId>(reader.read_count(kMaxLabels));
    thresholds[label] = reader.read_finite_double();
  }
  return thresholds;
}

void Settings::set_legacy_counts() {
  preprocess = {};
  has_legacy_counts = !method->default_preprocess.empty();
}

void Settings::check() const {
  check_threshold(threshold);
  for (const auto& [label, label_threshold] : label_thresholds) {
    if (label >= labels.size()) {
      throw_corrupt_data("Label " + std::to_string(label) + " has a threshold, but the model has " +
                         std::to_string(labels.size()) + " labels.");
    }
    check_threshold(label_threshold);
  }
  check_stored_language_config(language);
  if (multi_label && method != &kBayes) {
    throw Error(ErrorCode::invalid_argument,
                "method " + quote_value(method->name) + " does not support multi_label",
                R"(Use the method "bayes".)");
  }
  if (method->requires_polarity_labels && !(labels.positive() && labels.negative())) {
    throw Error(
        ErrorCode::invalid_argument,
        "method " + quote_value(method->name) + " needs a positive and a negative label",
        R"(It swaps those two after a negator. Name them with positive_label and negative_label, or use "bayes".)");
  }
}

std::uint64_t Settings::compute_fingerprint(std::size_t label_count) const {
  std::string bytes;
  write_immutable_settings(bytes, *this);
  write_list(bytes, std::span(labels.names()).first(std::min(label_count, labels.size())));
  if (!preprocess.empty()) {
    write_varint(bytes, preprocess.bits);
  }
  if (multi_label) {
    write_string(bytes, "multi_label");
  }
  return hash_bytes(bytes);
}

bool Settings::is_compatible_with(const Settings& other) const {
  return compute_fingerprint(other.labels.size()) == other.compute_fingerprint(other.labels.size());
}

int Settings::get_format_version() const {
  const bool implies_no_steps =
      has_legacy_counts || (preprocess.empty() && method->default_preprocess.empty());
  const bool has_later_setting =
      labels.named_poles() || labels.named_neutral() || multi_label || !label_thresholds.empty();
  return implies_no_steps && !has_later_setting ? kBaseFormatVersion : kPreprocessFormatVersion;
}

void Settings::write(std::string& out, int format_version) const {
  CONNOTATION_ASSERT(format_version >= get_format_version());
  write_immutable_settings(out, *this);
  write_list(out, labels.names());
  write_double(out, threshold);
  if (format_version >= kPreprocessFormatVersion) {
    write_varint(out, has_legacy_counts ? kLegacySteps : preprocess.bits);
    write_varint(out, multi_label ? 1 : 0);
    write_varint(out, labels.named_poles() ? 1 : 0);
    if (const auto& poles = labels.named_poles()) {
      write_varint(out, poles->positive);
      write_varint(out, poles->negative);
    }
    write_varint(out, labels.named_neutral() ? 1 : 0);
    if (const auto& neutral = labels.named_neutral()) {
      write_varint(out, *neutral);
    }
    encode_label_thresholds(out, label_thresholds);
  }
}

Settings Settings::read(ByteReader& reader, int format_version) {
  const auto read_optional_list = [&] {
    return reader.read_count(1) == 1 ? std::optional(read_list(reader)) : std::nullopt;
  };
  const Method& method = find_method(reader.read_utf8());
  Settings settings{&method,
                    {std::string(reader.read_utf8()), read_optional_list(), read_optional_list()},
                    LabelSet::from_stored(read_list(reader)),
                    reader.read_finite_double()};
  if (format_version < kPreprocessFormatVersion) {
    settings.set_legacy_counts();
  } else {
    settings.preprocess.bits = reader.read_count(kLegacySteps);
    if (settings.preprocess.bits == kLegacySteps) {
      settings.set_legacy_counts();
    }
    settings.multi_label = reader.read_count(1) == 1;
    const auto read_label = [&] { return static_cast<LabelId>(reader.read_count(kMaxLabels)); };
    if (reader.read_count(1) == 1) {
      settings.labels.set_named_poles({read_label(), read_label()});
    }
    if (reader.read_count(1) == 1) {
      settings.labels.set_named_neutral(read_label());
    }
    settings.label_thresholds = decode_label_thresholds(reader);
  }
  settings.check();
  return settings;
}

}  // namespace connotation
