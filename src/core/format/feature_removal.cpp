#include "core/format/feature_removal.hpp"

#include <memory>
#include <string>
#include <utility>

#include "core/format/column_layout.hpp"

namespace connotation {

EntryStreamPtr remove_features(EntryStreamPtr entries,
                               std::function<bool(SparseRow)> should_remove) {
  return make_callback_stream([entries = std::shared_ptr(std::move(entries)),
                               should_remove = std::move(should_remove),
                               row = std::string()](FeatureEntry& output) mutable {
    while (const FeatureEntry* entry = entries->next()) {
      if (!should_remove(entry->row)) {
        output = *entry;
        return true;
      }
      SparseRowWriter writer(row);
      for (SparseRowReader reader(entry->row); reader.next();) {
        if (is_count_independent_column(reader.column())) {
          writer.add(reader.column(), reader.value());
        }
      }
      if (!row.empty()) {
        output = {.key = entry->key, .type = entry->type, .text = {}, .row = row};
        return true;
      }
    }
    return false;
  });
}

}  // namespace connotation
