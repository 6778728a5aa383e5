// Helpers shared by the unit tests and the fuzzers: a reference model, and seeded random data.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/common/error.hpp"
#include "core/common/hash.hpp"
#include "core/features/feature.hpp"
#include "core/format/codec.hpp"
#include "core/format/entry_stream.hpp"
#include "core/format/sparse_row.hpp"
#include "core/methods/scoring_state.hpp"

namespace connotation::testing_model {

inline ScoringState scoring_state;

// The test oracle: maps from word to column to value.
using ReferenceRow = std::map<std::uint32_t, std::int64_t>;
using ReferenceModel = std::map<std::string, ReferenceRow>;

// Avoids the standard distributions, whose output differs between standard libraries.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  // Returns a value in [min, max].
  std::int64_t draw_integer(std::int64_t min, std::int64_t max) {
    return min + static_cast<std::int64_t>(engine_() % (max - min + 1));
  }

 private:
  std::mt19937_64 engine_;
};

inline void add(ReferenceRow& sum, const ReferenceRow& values, int sign = 1) {
  for (const auto& [column, value] : values) {
    if ((sum[column] += sign * value) == 0) {
      sum.erase(column);
    }
  }
}

inline void add(ReferenceModel& sum, const ReferenceModel& model, int sign = 1) {
  for (const auto& [word, values] : model) {
    add(sum[word], values, sign);
    if (sum[word].empty()) {
      sum.erase(word);
    }
  }
}

// Values are small and of either sign, so that sums often cancel to zero.
inline ReferenceModel generate_reference_model(Random& random, int vocabulary_size, int value_count,
                                               int column_count = 4) {
  ReferenceModel model;
  while (value_count-- > 0) {
    const std::string word = "w" + std::to_string(random.draw_integer(1, vocabulary_size));
    const auto column = static_cast<std::uint32_t>(random.draw_integer(0, column_count - 1));
    add(model, {{word, {{column, random.draw_integer(-2, 2)}}}});
  }
  return model;
}

inline std::string pack(const ReferenceRow& values) {
  std::string row;
  SparseRowWriter writer(row);
  for (const auto& [column, value] : values) {
    writer.add(column, value);
  }
  return row;
}

inline ReferenceRow unpack(SparseRow row) {
  ReferenceRow values;
  for (SparseRowReader reader(row); reader.next();) {
    values[reader.column()] = reader.value();
  }
  return values;
}

inline std::uint64_t compute_word_key(std::string word) {
  const std::size_t size = word.size();
  word.resize(size + kHashBlockBytes);
  return compute_feature_key(FeatureType::word, {word.data(), size});
}

class ReferenceStream final : public EntryStream {
 public:
  explicit ReferenceStream(const ReferenceModel& model) {
    for (const auto& [word, values] : model) {
      rows_[compute_word_key(word)] = {word, pack(values)};
    }
    next_ = rows_.begin();
  }

  const FeatureEntry* next() override {
    if (next_ == rows_.end()) {
      return nullptr;
    }
    const auto& [key, row] = *next_++;
    entry_ = {key, FeatureType::word, row.first, row.second};
    return &entry_;
  }

 private:
  std::map<std::uint64_t, std::pair<std::string, std::string>> rows_;
  decltype(rows_)::const_iterator next_;
  FeatureEntry entry_{};
};

inline EntryStreamPtr make_entry_stream(const ReferenceModel& model) {
  return std::make_unique<ReferenceStream>(model);
}

// Throws if `entries` has an empty row or is not in strictly ascending key order.
inline ReferenceModel read_reference_model(const EntryStreamPtr& entries) {
  ReferenceModel model;
  std::optional<std::uint64_t> previous;
  while (const FeatureEntry* entry = entries->next()) {
    if (entry->row.empty() || entry->key <= previous) {
      throw std::logic_error("an entry is empty or out of order");
    }
    previous = entry->key;
    model[std::string(entry->text)] = unpack(entry->row);
  }
  return model;
}

// Returns the code of the Error that `action` throws, if any.
template <typename Action>
std::optional<ErrorCode> get_error_code(Action&& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code;
  }
  return std::nullopt;
}

inline std::string add_checksum(std::string_view bytes) {
  std::string result(bytes);
  append_checksum(result);
  return result;
}

inline std::string strip_checksum(std::string_view bytes) {
  return std::string(verify_checksum(bytes));
}

}  // namespace connotation::testing_model
