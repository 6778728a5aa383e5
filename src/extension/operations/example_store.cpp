#include "extension/operations/example_store.hpp"

#include "core/format/codec.hpp"

namespace connotation::operations {

void ExampleStore::add(const Example& example) {
  std::string bytes;
  for (const LabelId label : example.labels) {
    write_varint(bytes, label);
  }
  write_double(bytes, example.weight);
  bytes += example.text;
  rows_.add(bytes, example.labels.size());
  ++size_;
}

void ExampleStore::read(const ExampleVisitor& visit) const {
  rows_.read([&](std::string_view bytes, std::uint32_t label_count) {
    ByteReader reader(bytes);
    std::vector<LabelId> labels(label_count);
    for (LabelId& label : labels) {
      label = reader.read_varint();
    }
    const double weight = reader.read_finite_double();
    visit({reader.rest(), LabelList(std::move(labels)), weight});
  });
}

}  // namespace connotation::operations
