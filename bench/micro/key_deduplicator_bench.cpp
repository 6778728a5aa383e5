// KeyDeduplicator time per key, including the per-text reset.
#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "core/common/hash.hpp"
#include "core/features/bayes_features.hpp"

namespace connotation {
namespace {

// state.range(0) is the number of keys per text. About a third of them are duplicates.
void deduplicate_keys(benchmark::State& state) {
  const auto keys_per_text = static_cast<std::size_t>(state.range(0));
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> keys(1 << 16);
  for (std::uint64_t& key : keys) {
    key = hash_token(std::to_string(random() % keys_per_text));
  }

  FeatureBuffer buffer;
  std::size_t offset = 0;
  for ([[maybe_unused]] auto _ : state) {
    KeyDeduplicator deduplicator(keys_per_text, buffer);
    std::size_t distinct_count = 0;
    for (std::size_t i = 0; i < keys_per_text; ++i) {
      distinct_count += deduplicator.add(keys[offset + i]) ? 1 : 0;
    }
    benchmark::DoNotOptimize(distinct_count);
    offset = (offset + keys_per_text) % keys.size();
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

BENCHMARK(deduplicate_keys)->Arg(16)->Arg(256)->Arg(4096);

}  // namespace
}  // namespace connotation
