#include "core/format/totals.hpp"

#include <algorithm>

#include "core/format/column_layout.hpp"
#include "core/format/sparse_row.hpp"

namespace connotation {
namespace {

constexpr std::uint8_t kPrunedFlag = 1;
constexpr std::uint8_t kHasStarterFlag = 2;
constexpr std::uint8_t kNoUnprunedCountsFlag = 4;  // negated, because 0.1.0 never set it
constexpr std::uint8_t kHasEmbeddingsFlag = 8;
constexpr std::uint8_t kHasFitSummaryFlag = 16;
constexpr std::uint8_t kUnassignedFlags = 32 | 64;
constexpr std::uint8_t kHasAllTextsFlag = 128;

void write_label_totals(std::string& out, const LabelTotals& totals) {
  write_signed_varint(out, totals.texts);
  write_signed_varint(out, totals.tokens);
  write_signed_varint(out, totals.extra_weight);
}

LabelTotals read_label_totals(ByteReader& reader) {
  return {reader.read_signed_varint(), reader.read_signed_varint(), reader.read_signed_varint()};
}

void write_fit_summary(std::string& out, const FitSummary& summary) {
  const auto write_optional = [&](const auto& value, auto write_value) {
    write_varint(out, value ? 1 : 0);
    if (value) {
      write_value(out, *value);
    }
  };
  write_optional(summary.trained_text_count, write_signed_varint<std::string>);
  write_optional(summary.validation_accuracy, write_double);
  write_optional(summary.timestamp, write_signed_varint<std::string>);
  write_varint(out, summary.is_balanced ? 1 : 0);
  write_varint(out, summary.has_row_weights ? 1 : 0);
  write_varint(out, summary.unlabelled_text_count);
}

FitSummary read_fit_summary(ByteReader& reader) {
  const auto read_optional = [&](auto read_value) {
    return reader.read_count(1) == 1 ? std::optional((reader.*read_value)()) : std::nullopt;
  };
  return {read_optional(&ByteReader::read_signed_varint),
          read_optional(&ByteReader::read_finite_double),
          read_optional(&ByteReader::read_signed_varint),
          reader.read_count(1) == 1,
          reader.read_count(1) == 1,
          reader.read_varint()};
}

}  // namespace

void LabelTotals::add(const LabelTotals& other) {
  texts = add_checked(texts, other.texts);
  tokens = add_checked(tokens, other.tokens);
  extra_weight = add_checked(extra_weight, other.extra_weight);
}

void Totals::add(const Totals& other) {
  if (other.labels.size() > labels.size()) {
    throw_corrupt_data("A segment has " + std::to_string(other.labels.size()) +
                       " labels, but the model has " + std::to_string(labels.size()) + ".");
  }
  if (is_fitted() && other.is_fitted()) {
    throw_corrupt_data("More than one segment has fitted weights.");
  }
  for (std::size_t i = 0; i < other.labels.size(); ++i) {
    labels[i].add(other.labels[i]);
  }
  if (other.all_texts) {
    get_label(kAllTextsLabel).add(*other.all_texts);
  }
  if (other.is_fitted()) {
    copy_fit(other);
  }
  // Each of two pruned models can have a feature that the other has lost.
  has_unpruned_counts |= other.has_unpruned_counts || (pruned && other.pruned);
  pruned |= other.pruned;
  has_starter |= other.has_starter;
}

void Totals::copy_fit(const Totals& other) {
  fit_parameters = other.fit_parameters;
  embedding_set_name = other.embedding_set_name;
  fit_summary = other.fit_summary;
}

LabelTotals Totals::get_label(LabelId label) const {
  return label == kAllTextsLabel ? all_texts.value_or(LabelTotals()) : labels.at(label);
}

LabelTotals& Totals::get_label(LabelId label) {
  if (label != kAllTextsLabel) {
    return labels.at(label);
  }
  return all_texts ? *all_texts : all_texts.emplace(LabelTotals());
}

bool Totals::is_zero() const {
  return get_label(kAllTextsLabel) == LabelTotals() && labels == Totals(labels.size()).labels;
}

std::size_t Totals::count_trained_labels() const {
  return std::count_if(labels.begin(), labels.end(),
                       [](const LabelTotals& label) { return label.texts > 0; });
}

std::int64_t Totals::texts() const {
  if (all_texts) {
    return all_texts->texts;
  }
  std::int64_t sum = 0;
  for (const LabelTotals& label : labels) {
    sum = add_checked(sum, label.texts);
  }
  return sum;
}

void Totals::write(std::string& out) const {
  const bool has_fit_summary = fit_summary != FitSummary();
  write_fixed<std::uint8_t>(out, (pruned ? kPrunedFlag : 0) | (has_starter ? kHasStarterFlag : 0) |
                                     (has_unpruned_counts ? 0 : kNoUnprunedCountsFlag) |
                                     (embedding_set_name.empty() ? 0 : kHasEmbeddingsFlag) |
                                     (has_fit_summary ? kHasFitSummaryFlag : 0) |
                                     (all_texts ? kHasAllTextsFlag : 0));
  write_varint(out, labels.size());
  for (const LabelTotals& label : labels) {
    write_label_totals(out, label);
  }
  if (all_texts) {
    write_label_totals(out, *all_texts);
  }
  write_varint(out, fit_parameters.size());
  for (const double parameter : fit_parameters) {
    write_double(out, parameter);
  }
  if (!embedding_set_name.empty()) {
    write_string(out, embedding_set_name);
  }
  if (has_fit_summary) {
    write_fit_summary(out, fit_summary);
  }
}

Totals Totals::read(ByteReader& reader) {
  const auto flags = reader.read_fixed<std::uint8_t>();
  if ((flags & kUnassignedFlags) != 0) {
    throw_corrupt_data("Totals have the unknown flags " + std::to_string(flags & kUnassignedFlags) +
                       ".");
  }
  Totals totals(reader.read_count(kMaxLabels));
  totals.pruned = (flags & kPrunedFlag) != 0;
  totals.has_starter = (flags & kHasStarterFlag) != 0;
  totals.has_unpruned_counts = (flags & kNoUnprunedCountsFlag) == 0;
  for (LabelTotals& label : totals.labels) {
    label = read_label_totals(reader);
  }
  if ((flags & kHasAllTextsFlag) != 0) {
    totals.all_texts = read_label_totals(reader);
  }
  totals.fit_parameters.resize(reader.read_count(kColumnCount));
  for (double& parameter : totals.fit_parameters) {
    parameter = reader.read_finite_double();
  }
  if ((flags & kHasEmbeddingsFlag) != 0) {
    totals.embedding_set_name = reader.read_utf8();
  }
  if ((flags & kHasFitSummaryFlag) != 0) {
    totals.fit_summary = read_fit_summary(reader);
  }
  if (!totals.is_fitted() && (flags & (kHasEmbeddingsFlag | kHasFitSummaryFlag)) != 0) {
    throw_corrupt_data("Totals without fit parameters describe a fit.");
  }
  return totals;
}

}  // namespace connotation
