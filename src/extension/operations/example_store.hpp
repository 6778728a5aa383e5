// Examples that are read several times. They spill to disk beyond work_mem.
#pragma once

#include <cstddef>

#include "core/training/example.hpp"
#include "extension/pg/tuplestore.hpp"

namespace connotation::operations {

class ExampleStore {
 public:
  void add(const Example& example);

  // Visits the examples in insertion order.
  void read(const ExampleVisitor& visit) const;

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::size_t size_ = 0;
  pg::BytesTuplestore rows_;  // the labels, the weight and the text, with the number of labels
};

}  // namespace connotation::operations
