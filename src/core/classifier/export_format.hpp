// The export format: a whole model as one byte string. docs/architecture.md gives the layout.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "core/classifier/settings.hpp"
#include "core/format/entry_stream.hpp"
#include "core/format/totals.hpp"

namespace connotation {

// Passes the export to `sink` in chunks, so that the caller holds the only full copy.
void write_export(const Settings& settings, const Totals& totals, EntryStream& entries,
                  const std::function<void(std::string_view)>& sink);

// A view of an export; `bytes` must outlive it. The constructor validates the header, the checksum
// and the settings.
class ExportReader {
 public:
  explicit ExportReader(std::string_view bytes);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] EntryStreamPtr entries() const;

  // Reads every entry, and throws unless training could have produced the entries and the totals. A
  // valid checksum does not prove that, so untrusted input must pass this before it is stored.
  void verify() const;

 private:
  Settings settings_;
  Totals totals_;
  std::string_view pages_;
};

}  // namespace connotation
