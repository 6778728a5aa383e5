#include "core/model/feature_table.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/common/assert.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/ranges.hpp"

namespace connotation {
namespace {

// The number of features by which a bucket's prefetch precedes its probe.
constexpr std::size_t kPrefetchDistance = 32;

// Misses are loaded in batches of this size, in key order, so that adjacent keys share a page read.
constexpr std::size_t kLoadBatchSize = 32768;

// Uniformly distributed keys never probe past kMaxProbeLength full buckets, so a longer probe makes
// the table grow. Growth cannot separate colliding keys, so it stops at kMaxCapacityPerKey.
constexpr std::size_t kMaxProbeLength = 32;
constexpr std::size_t kMaxCapacityPerKey = 1024;

constexpr std::size_t kMinBucketCount = 64;

// An image is this header, the buckets, the row offsets and the row bytes.
struct alignas(FeatureTable::kImageAlignment) ImageHeader {
  std::size_t feature_count;
  std::size_t bucket_count;
  std::size_t offset_count;
};

// A key that the table lacks, and where its RowId goes.
using Miss = std::pair<std::uint64_t, RowId*>;

// A bucket sort, which takes linear time because keys are hashes.
std::vector<Miss> sort_by_key(std::span<const Miss> misses) {
  std::vector<std::uint32_t> offsets(misses.size() + 1);
  for (const Miss& miss : misses) {
    ++offsets[map_hash_to_range(miss.first, misses.size()) + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Miss> sorted(misses.size());
  for (const Miss& miss : misses) {
    // Insertion stops within the bucket: earlier buckets hold smaller keys or zeros.
    std::size_t index = offsets[map_hash_to_range(miss.first, misses.size())]++;
    for (; index > 0 && sorted[index - 1].first > miss.first; --index) {
      sorted[index] = sorted[index - 1];
    }
    sorted[index] = miss;
  }
  return sorted;
}

}  // namespace

FeatureTable::View FeatureTable::View::from_image(const char* image) {
  const auto* const header = reinterpret_cast<const ImageHeader*>(image);
  const auto* const buckets = reinterpret_cast<const Bucket*>(header + 1);
  const auto* const offsets = reinterpret_cast<const std::size_t*>(buckets + header->bucket_count);
  return {{buckets, header->bucket_count},
          {{offsets, header->offset_count},
           reinterpret_cast<const char*>(offsets + header->offset_count)},
          header->feature_count};
}

std::size_t FeatureTable::View::get_image_bytes() const {
  return sizeof(ImageHeader) + buckets.size_bytes() + rows.offsets.size_bytes() +
         rows.offsets.back();
}

void FeatureTable::View::write_image(char* image) const {
  const auto append = [&](const void* source, std::size_t bytes) {
    image = std::copy_n(static_cast<const char*>(source), bytes, image);
  };
  const ImageHeader header{size, buckets.size(), rows.offsets.size()};
  append(&header, sizeof header);
  append(buckets.data(), buckets.size_bytes());
  append(rows.offsets.data(), rows.offsets.size_bytes());
  append(rows.bytes, rows.offsets.back());
}

// A row takes three dependent loads: its bucket, its offset and its bytes. Each is a pass over a
// batch of keys, which prefetches for the next pass.
void FeatureTable::View::accumulate_rows(std::span<const std::uint64_t> keys,
                                         std::span<std::string> sums) const {
  const ProbeView index(buckets);
  std::array<std::pair<RowId, std::uint32_t>, kPrefetchDistance> hits;  // with the key's index
  for (const std::uint64_t key : keys.first(std::min(kPrefetchDistance, keys.size()))) {
    index.prefetch(key);
  }
  for (std::size_t start = 0; start < keys.size(); start += kPrefetchDistance) {
    std::size_t hit_count = 0;
    for (std::size_t i = start; i < std::min(start + kPrefetchDistance, keys.size()); ++i) {
      index.prefetch(keys[std::min(i + kPrefetchDistance, keys.size() - 1)]);
      const RowId row = index.probe(keys[i]);
      prefetch_line(&rows.offsets[row]);
      hits[hit_count] = {row, static_cast<std::uint32_t>(i)};
      hit_count += row > kEmptyRow ? 1 : 0;
    }
    for (const auto& hit : std::span(hits).first(hit_count)) {
      prefetch_line(rows.get(hit.first).data());
    }
    for (const auto& [row, key_index] : std::span(hits).first(hit_count)) {
      accumulate_row(sums[key_index], rows.get(row));
    }
  }
}

FeatureTable FeatureTable::copy(const View& contents) {
  FeatureTable table;
  table.buckets_.assign(contents.buckets.begin(), contents.buckets.end());
  table.size_ = contents.size;
  table.rows_ = RowPool::copy(contents.rows);
  return table;
}

FeatureTable::View FeatureTable::view() const {
  CONNOTATION_ASSERT(is_complete() && !is_read_only());
  return {buckets_, rows_.view(), size_};
}

FeatureTable::FeatureTable(RowLoader loader, std::size_t expected_features)
    : loader_(std::move(loader)), buckets_(estimate_memory(expected_features) / sizeof(Bucket)) {}

std::size_t FeatureTable::estimate_memory(std::size_t feature_count) {
  return std::max(feature_count / kKeysPerBucket + 1, kMinBucketCount) * sizeof(Bucket);
}

std::span<const RowId> FeatureTable::find_rows(std::span<const Feature> features,
                                               PodBuffer<RowId>& buffer) {
  rows_.release_temporary_rows();
  buffer.clear();
  const std::span<RowId> rows(buffer.reserve_tail(features.size()), features.size());
  for (const Feature& feature : features.first(std::min(kPrefetchDistance, features.size()))) {
    index().prefetch(feature.key);
  }
  for (std::size_t i = 0; i < features.size(); ++i) {
    check_interrupt_at(i);
    index().prefetch(features[std::min(i + kPrefetchDistance, features.size() - 1)].key);
    rows[i] = index().probe(features[i].key);
  }
  for (std::size_t start = 0; !is_complete() && start < features.size(); start += kLoadBatchSize) {
    const std::size_t count = std::min(kLoadBatchSize, features.size() - start);
    load_missing_rows(features.subspan(start, count), rows.subspan(start, count));
  }
  return rows;
}

void FeatureTable::load_missing_rows(std::span<const Feature> features, std::span<RowId> rows) {
  std::vector<Miss> missing;
  missing.reserve(features.size());
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (rows[i] == kNoRow && (rows[i] = index().probe(features[i].key)) == kNoRow) {
      missing.emplace_back(features[i].key, &rows[i]);
    }
  }
  if (missing.empty()) {
    return;
  }
  missing = sort_by_key(missing);
  std::vector<std::uint64_t> keys(missing.size());
  std::transform(missing.begin(), missing.end(), keys.begin(),
                 [](const auto& miss) { return miss.first; });
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  std::vector<std::string> loaded_rows(keys.size());
  loader_(keys, loaded_rows);
  auto miss = missing.begin();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    // The loader can raise the limit, but intern() would release an earlier batch's temporary rows.
    const RowId row = rows_.size() < max_rows_ && !rows_.has_temporary_rows()
                          ? rows_.intern(loaded_rows[i])
                          : rows_.add_temporary(loaded_rows[i]);
    if (!rows_.is_temporary(row)) {
      insert(keys[i], row);
    }
    for (; miss != missing.end() && miss->first == keys[i]; ++miss) {
      *miss->second = row;
    }
  }
}

void FeatureTable::add(std::uint64_t key, SparseRow delta, int sign) {
  CONNOTATION_ASSERT((sign == 1 || sign == -1) && !is_read_only());
  if (RowId* row = find_slot(key)) {
    add_sparse_rows(rows_.get(*row), delta, sign, scratch_);
    *row = rows_.intern(scratch_);
  } else if (is_complete()) {
    if (sign < 0) {
      add_sparse_rows({}, delta, sign, scratch_);
      delta = scratch_;
    }
    insert(key, rows_.intern(delta));
  }
}

void FeatureTable::add(EntryStream& entries, int sign) {
  while (const FeatureEntry* entry = entries.next()) {
    add(entry->key, entry->row, sign);
  }
}

RowId* FeatureTable::find_slot(std::uint64_t key) {
  for (std::size_t bucket_index = map_hash_to_range(key, buckets_.size());;
       bucket_index = get_next_bucket(bucket_index)) {
    Bucket& bucket = buckets_[bucket_index];
    for (std::size_t i = 0; i < kSlotsPerBucket; ++i) {
      if (bucket.keys[i] == key && i < bucket.used) {
        return &bucket.rows[i];
      }
    }
    if (bucket.has_overflowed(key) == 0) {
      return nullptr;
    }
  }
}

FeatureTable FeatureTable::compact() && {
  const RowPool old = std::exchange(rows_, RowPool());
  HugePageVector<RowId> new_row_ids(old.size(), kNoRow);
  for (Bucket& bucket : buckets_) {
    for (RowId& row : std::span(bucket.rows).first(bucket.used)) {
      if (new_row_ids[row] == kNoRow) {
        new_row_ids[row] = rows_.intern(old.get(row));
      }
      row = new_row_ids[row];
    }
  }
  return std::move(*this);
}

void FeatureTable::reserve(std::size_t feature_count) {
  const auto old = std::exchange(
      buckets_, HugePageVector<Bucket>(estimate_memory(feature_count) / sizeof(Bucket)));
  for (const Bucket& bucket : old) {
    for (std::size_t i = 0; i < bucket.used; ++i) {
      insert_with_probing(bucket.keys[i], bucket.rows[i]);
    }
  }
}

void FeatureTable::insert(std::uint64_t key, RowId row) {
  if (size_ >= capacity()) {
    if (is_complete()) {
      reserve(2 * size_);
    } else if (buckets_[map_hash_to_range(key, buckets_.size())].used == kSlotsPerBucket) {
      insert_with_eviction(key, row);
      return;
    }
  }
  ++size_;
  // Keys often arrive sorted, and then fill one end of the table long before it reaches capacity.
  if (insert_with_probing(key, row) > kMaxProbeLength && is_complete() &&
      capacity() < kMaxCapacityPerKey * size_) {
    reserve(2 * capacity());
  }
}

std::size_t FeatureTable::find_rarest_slot(const Bucket& bucket) const {
  std::array<double, kSlotsPerBucket> frequencies{};
  std::transform(bucket.rows.begin(), bucket.rows.end(), frequencies.begin(),
                 [&](RowId row_id) { return get_total_count(rows_.get(row_id)); });
  return std::min_element(frequencies.begin(), frequencies.end()) - frequencies.begin();
}

// Replaces an entry of the full home bucket of `key`, so that probes do not get longer. It evicts a
// negative entry if there is one. Otherwise it evicts the rarest feature, provided that the total
// count of `row` exceeds 1.
void FeatureTable::insert_with_eviction(std::uint64_t key, RowId row) {
  Bucket& bucket = buckets_[map_hash_to_range(key, buckets_.size())];
  std::size_t slot = ranges::find(bucket.rows, kEmptyRow) - bucket.rows.begin();
  if (slot == kSlotsPerBucket) {
    if (get_total_count(rows_.get(row)) <= 1) {
      return;
    }
    slot = find_rarest_slot(bucket);
  }
  bucket.keys[slot] = key;
  bucket.rows[slot] = row;
}

std::size_t FeatureTable::insert_with_probing(std::uint64_t key, RowId row) {
  std::size_t bucket_index = map_hash_to_range(key, buckets_.size());
  std::size_t probe_length = 0;
  for (; buckets_[bucket_index].used == kSlotsPerBucket;
       bucket_index = get_next_bucket(bucket_index), ++probe_length) {
    Bucket& full = buckets_[bucket_index];
    if (get_total_count(rows_.get(row)) > 1) {
      const std::size_t rarest = find_rarest_slot(full);
      std::swap(key, full.keys[rarest]);
      std::swap(row, full.rows[rarest]);
    }
    full.overflow_bits |= 1U << key % Bucket::kOverflowBits;
  }
  Bucket& bucket = buckets_[bucket_index];
  bucket.keys[bucket.used] = key;
  bucket.rows[bucket.used++] = row;
  return probe_length;
}

}  // namespace connotation
