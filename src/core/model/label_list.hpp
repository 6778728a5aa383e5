// The labels of one text.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "core/common/assert.hpp"
#include "core/format/column_layout.hpp"

namespace connotation {

// Distinct labels in ascending order. A text of a single-label model has exactly one.
class LabelList {
 public:
  LabelList() = default;
  LabelList(LabelId label) : labels_{label} {}
  LabelList(std::initializer_list<LabelId> labels) : LabelList(std::vector<LabelId>(labels)) {}

  explicit LabelList(std::vector<LabelId> labels) : labels_(std::move(labels)) {
    std::sort(labels_.begin(), labels_.end());
    labels_.erase(std::unique(labels_.begin(), labels_.end()), labels_.end());
  }

  operator std::span<const LabelId>() const { return labels_; }

  [[nodiscard]] auto begin() const { return labels_.begin(); }
  [[nodiscard]] auto end() const { return labels_.end(); }
  [[nodiscard]] std::size_t size() const { return labels_.size(); }
  [[nodiscard]] bool empty() const { return labels_.empty(); }

  [[nodiscard]] bool contains(LabelId label) const {
    return std::binary_search(labels_.begin(), labels_.end(), label);
  }

  // The list must have exactly one label.
  [[nodiscard]] LabelId get_single() const {
    CONNOTATION_ASSERT(labels_.size() == 1);
    return labels_.front();
  }

  bool operator==(const LabelList&) const = default;

 private:
  std::vector<LabelId> labels_;
};

}  // namespace connotation
