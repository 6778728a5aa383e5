// FeatureTable lookup time per key, for tables smaller and larger than the CPU caches.
#include "core/model/feature_table.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

#include "core/common/pod_buffer.hpp"

namespace connotation {
namespace {

// state.range(0) is the number of features in the table. Half of the lookups miss.
void find_rows(benchmark::State& state) {
  constexpr std::size_t kFeaturesPerText = 64;
  const auto feature_count = static_cast<std::size_t>(state.range(0));
  std::string row;
  SparseRowWriter(row).add(0, 1);

  std::mt19937_64 random(1);
  FeatureTable table({}, feature_count);
  std::vector<Feature> features(2 * feature_count);
  for (std::size_t i = 0; i < features.size(); ++i) {
    features[i].key = random();
    if (i < feature_count) {
      table.add(features[i].key, row);
    }
  }
  std::shuffle(features.begin(), features.end(), random);

  PodBuffer<RowId> row_ids;
  std::size_t offset = 0;
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(table.find_rows({&features[offset], kFeaturesPerText}, row_ids));
    offset = (offset + kFeaturesPerText) % features.size();
  }
  state.SetItemsProcessed(state.iterations() * kFeaturesPerText);
}

BENCHMARK(find_rows)->Arg(1 << 12)->Arg(1 << 16)->Arg(1 << 21);

}  // namespace
}  // namespace connotation
