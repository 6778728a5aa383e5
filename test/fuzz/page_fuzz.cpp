// Any input with a valid checksum must either be rejected as corrupt, or be a page whose entries
// survive a round trip.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "core/common/error.hpp"
#include "core/format/sorted_run.hpp"
#include "fuzz/mutation.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

std::string make_valid_page(PageLayout layout) {
  Random random(1);
  std::string payload;
  write_pages(
      *make_entry_stream(generate_reference_model(random, 8, 12)),
      [&](std::string_view page, std::uint64_t /*last_key*/) {
        const PageView view(page);
        payload = strip_checksum(redact_page(view, std::vector{view.at(0).key}));
      },
      layout);
  return payload;
}

void check_lookup(std::string_view bytes) {
  const PageView page(bytes);
  for (std::size_t i = 0; i < page.size(); ++i) {
    const std::uint64_t key = page.at(i).key;
    if (const std::optional<FeatureEntry> entry = page.find(key); entry && entry->key != key) {
      std::abort();
    }
  }
}

// Not a ReferenceModel, which cannot hold redacted entries or empty rows.
std::vector<std::tuple<std::uint64_t, std::string, ReferenceRow>> read_entries(
    EntryStream& entries) {
  std::vector<std::tuple<std::uint64_t, std::string, ReferenceRow>> result;
  while (const FeatureEntry* entry = entries.next()) {
    result.emplace_back(entry->key, entry->text, unpack(entry->row));
  }
  return result;
}

void check_round_trip(std::string_view bytes) {
  const auto entries = [&] {
    return read_pages([rest = bytes]() mutable { return std::exchange(rest, {}); });
  };
  const auto expected = read_entries(*entries());
  const SortedRun copy(*entries());
  if (read_entries(*copy.entries()) != expected) {
    std::abort();
  }
}

void check_page(std::string_view payload) {
  const std::string bytes = add_checksum(payload);
  for (const auto read : {check_lookup, check_round_trip}) {
    if (get_error_code([&] { read(bytes); }).value_or(ErrorCode::corrupt_data) !=
        ErrorCode::corrupt_data) {
      std::abort();
    }
  }
}

}  // namespace
}  // namespace connotation::testing_model

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace connotation::testing_model;
  using connotation::PageLayout;
  static const std::string standard_page = make_valid_page(PageLayout::standard);
  static const std::string dictionary_page = make_valid_page(PageLayout::dictionary);
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  check_page(input);
  check_page(apply_mutations(standard_page, input));
  check_page(apply_mutations(dictionary_page, input));
  return 0;
}
