#include "core/training/count_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <new>
#include <numeric>
#include <string>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/common/error.hpp"
#include "core/common/hash.hpp"
#include "core/common/interrupt.hpp"
#include "core/common/pod_buffer.hpp"

namespace connotation {
namespace {

constexpr std::size_t kBatchSize = 128;
constexpr std::size_t kMaxRecordsPerBucket = 6;  // on average

constexpr std::ptrdiff_t kScanPrefetchBytes = 2048;

// Block sizes are in 8-byte words, and double from kMinBlockWords to kMaxBlockWords.
constexpr std::size_t kWordBytes = sizeof(std::uint64_t);
constexpr int kOffsetBits = 19;
constexpr std::size_t kMinBlockWords = 512;
constexpr std::size_t kMaxBlockWords = std::size_t{1} << kOffsetBits;
constexpr std::size_t kMaxBlocks = std::size_t{1} << (32 - kOffsetBits);

// For label 0, the high half of `key`. Other labels are offset, so that the records of one key do
// not cluster. A tag is odd, so it differs from that of an empty slot.
std::uint32_t compute_tag(std::uint64_t key, LabelId label) {
  return (static_cast<std::uint32_t>(key >> 32) | 1) + label * 0x9e3779ba;
}

}  // namespace

// The feature text follows the last member.
struct CountTable::Record {
  std::uint64_t key;
  CountDelta delta;
  std::uint16_t label;
  std::uint16_t size;
  FeatureType type;
  TokenType token_type;  // of a unigram

  static constexpr std::size_t get_header_bytes() {
    return offsetof(Record, token_type) + sizeof(TokenType);
  }
  static constexpr std::size_t get_word_count(std::size_t text_bytes) {
    return (get_header_bytes() + text_bytes + kWordBytes - 1) / kWordBytes;
  }
  char* text() { return reinterpret_cast<char*>(this) + get_header_bytes(); }
};

template <typename Visit>
void CountTable::for_each_record(Visit&& visit) const {
  for (std::size_t block = 0; block < blocks_.size(); ++block) {
    check_interrupt();
    for (RecordOffset offset = (block << kOffsetBits) + 1;;) {
      Record& record = get_record(offset);
      if (record.size == 0) {
        break;
      }
      prefetch_lines(&record, kScanPrefetchBytes, kScanPrefetchBytes + 1);
      visit(record, offset);
      offset += Record::get_word_count(record.size);
    }
  }
}

class CountTable::SortedStream final : public EntryStream {
  struct Slot {
    std::uint32_t tag;  // for label 0
    RecordOffset record;
  };

 public:
  // Keys are uniformly distributed, so one pass on their high bits gives bins that fit in the CPU
  // cache. The index is no longer needed, so its memory holds the result.
  explicit SortedStream(CountTable counts)
      : counts_(std::move(counts)),
        sorted_slots_(reinterpret_cast<Slot*>(counts_.buckets_.data()), counts_.record_count_),
        bin_ends_(sorted_slots_.size() / kRecordsPerBin + 1) {
    counts_.for_each_record(
        [&](const Record& record, RecordOffset /*offset*/) { ++get_bin_end(record.key); });
    std::exclusive_scan(bin_ends_.begin(), bin_ends_.end(), bin_ends_.begin(), std::size_t{0});
    counts_.for_each_record([&](const Record& record, RecordOffset offset) {
      sorted_slots_[get_bin_end(record.key)++] = {compute_tag(record.key, 0), offset};
    });
    std::size_t begin = 0;
    for (const std::size_t end : bin_ends_) {
      check_interrupt();
      sort_bin(sorted_slots_.subspan(begin, end - begin));
      begin = end;
    }
  }

  [[gnu::flatten]] const FeatureEntry* next() override {
    while (next_ < sorted_slots_.size()) {
      const std::span<Slot> group = take_group();
      Record& first = counts_.get_record(group.front().record);
      ByteCursor row(row_buffer_.reserve_tail(4 * kMaxVarintBytes * group.size()));
      BasicSparseRowWriter writer(row);
      for (const Slot& slot : group) {
        const Record& record = counts_.get_record(slot.record);
        writer.add(record.label, record.delta.count);
      }
      for (const Slot& slot : group) {
        const Record& record = counts_.get_record(slot.record);
        writer.add(make_column(ColumnBlock::extra_weight, record.label), record.delta.extra_weight);
      }
      if (!row.bytes().empty()) {
        entry_ = {first.key, first.type, {first.text(), first.size}, row.bytes()};
        return &entry_;
      }
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t kRecordsPerBin = 2048;
  static constexpr std::size_t kPrefetchDistance = 24;

  std::size_t& get_bin_end(std::uint64_t key) {
    return bin_ends_[map_hash_to_range(key, bin_ends_.size())];
  }

  // Distributes `bin` by the next bits, which leaves it almost sorted for the insertion sort.
  void sort_bin(std::span<Slot> bin) {
    const auto get_bucket = [&](const Slot& slot) {
      return map_hash_to_range((std::uint64_t{slot.tag} << 32) * bin_ends_.size(), bin.size());
    };
    unsorted_.assign(bin.begin(), bin.end());
    bucket_offsets_.assign(bin.size(), 0);
    for (const Slot& slot : unsorted_) {
      ++bucket_offsets_[get_bucket(slot)];
    }
    std::exclusive_scan(bucket_offsets_.begin(), bucket_offsets_.end(), bucket_offsets_.begin(),
                        0U);
    for (const Slot& slot : unsorted_) {
      bin[bucket_offsets_[get_bucket(slot)]++] = slot;
    }
    for (std::size_t i = 1; i < bin.size(); ++i) {
      check_interrupt_at(i);
      for (std::size_t j = i; j > 0 && bin[j].tag < bin[j - 1].tag; --j) {
        std::swap(bin[j], bin[j - 1]);
      }
    }
  }

  // Returns the records of the next key, sorted by label. Records with equal tags are sorted only
  // here.
  std::span<Slot> take_group() {
    for (; prefetched_ < std::min(next_ + kPrefetchDistance, sorted_slots_.size()); ++prefetched_) {
      Record& record = counts_.get_record(sorted_slots_[prefetched_].record);
      prefetch_line(&record);
      prefetch_line(record.text() + kHashBlockBytes);
    }
    std::size_t end = next_ + 1;
    while (end < sorted_slots_.size() && sorted_slots_[end].tag == sorted_slots_[next_].tag) {
      ++end;
    }
    std::span<Slot> group = sorted_slots_.subspan(next_, end - next_);
    if (group.size() > 1) {
      const auto get_sort_key = [&](const Slot& slot) {
        const Record& record = counts_.get_record(slot.record);
        return std::pair(record.key, record.label);
      };
      std::sort(group.begin(), group.end(),
                [&](const Slot& a, const Slot& b) { return get_sort_key(a) < get_sort_key(b); });
      while (get_sort_key(group.back()).first != get_sort_key(group.front()).first) {
        group = group.first(group.size() - 1);
      }
    }
    next_ += group.size();
    return group;
  }

  CountTable counts_;
  std::span<Slot> sorted_slots_;
  std::vector<std::size_t> bin_ends_;
  std::vector<Slot> unsorted_;
  std::vector<std::uint32_t> bucket_offsets_;
  std::size_t next_ = 0;
  std::size_t prefetched_ = 0;
  FeatureEntry entry_{};
  PodBuffer<char> row_buffer_;
};

inline CountTable::Record& CountTable::get_record(RecordOffset offset) const {
  const std::uint64_t* word = blocks_[offset >> kOffsetBits].data() + offset % kMaxBlockWords;
  return *reinterpret_cast<Record*>(const_cast<std::uint64_t*>(word));
}

inline unsigned CountTable::Bucket::match(std::uint32_t tag) const {
#ifdef __SSE2__
  const auto* const halves = reinterpret_cast<const __m128i*>(tags.data());
  const __m128i expected = _mm_set1_epi32(static_cast<int>(tag));
  const __m128i equal =
      _mm_packs_epi32(_mm_cmpeq_epi32(halves[0], expected), _mm_cmpeq_epi32(halves[1], expected));
  return static_cast<unsigned>(_mm_movemask_epi8(_mm_packs_epi16(equal, _mm_setzero_si128())));
#else
  unsigned mask = 0;
  for (std::size_t slot = 0; slot < kBucketSlots; ++slot) {
    mask |= (tags[slot] == tag ? 1U : 0U) << slot;
  }
  return mask;
#endif
}

inline std::size_t CountTable::get_home_bucket(std::uint32_t tag) const {
  return std::uint64_t{tag} * buckets_.size() >> 32;
}

// The labels of one key have distinct tags, so the label need not be compared.
inline CountTable::SlotIndex CountTable::find_slot(std::uint64_t key, std::uint32_t tag) const {
  for (std::size_t index = get_home_bucket(tag);; index = (index + 1) & (buckets_.size() - 1)) {
    const Bucket& bucket = buckets_[index];
    for (unsigned matches = bucket.match(tag); matches != 0; matches &= matches - 1) {
      if (const std::size_t slot = std::countr_zero(matches);
          get_record(bucket.records[slot]).key == key) {
        return {index, slot};
      }
    }
    if (const unsigned empty_slots = bucket.match(0); empty_slots != 0) [[likely]] {
      return {index, static_cast<std::size_t>(std::countr_zero(empty_slots))};
    }
  }
}

void CountTable::grow_index() {
  const std::size_t size = std::max(2 * kBatchSize / kBucketSlots, 2 * buckets_.size());
  const auto old_buckets = std::exchange(buckets_, HugePageVector<Bucket>(size));
  // Matching a bucket that was just written would stall on store forwarding.
  std::vector<std::uint8_t> slot_counts(size);
  for_each_index(old_buckets.size(), [&](std::size_t i) {
    const Bucket& old_bucket = old_buckets[i];
    for (std::size_t slot = 0; slot < kBucketSlots && old_bucket.tags[slot] != 0; ++slot) {
      std::size_t index = get_home_bucket(old_bucket.tags[slot]);
      while (slot_counts[index] == kBucketSlots) {
        index = (index + 1) & (size - 1);
      }
      const std::size_t new_slot = slot_counts[index]++;
      buckets_[index].tags[new_slot] = old_bucket.tags[slot];
      buckets_[index].records[new_slot] = old_bucket.records[slot];
    }
  });
}

// A block's first word is unused, so that no offset is 0. An empty record terminates the block.
void CountTable::add_block() {
  if (blocks_.size() == kMaxBlocks) {
    throw Error(ErrorCode::limit_exceeded, "too many distinct tokens to count at once",
                "Train on fewer rows at a time.",
                "The count table holds " + std::to_string(record_count_) + " records in " +
                    std::to_string(block_bytes_) + " bytes.");
  }
  blocks_.emplace_back(std::clamp(block_bytes_ / kWordBytes, kMinBlockWords, kMaxBlockWords));
  block_bytes_ += get_allocated_bytes(blocks_.back());
  used_block_words_ = 1;
}

inline CountTable::RecordOffset CountTable::append_record(const Feature& feature,
                                                          const TokenizedText& tokens,
                                                          const Term& term) {
  constexpr std::size_t kRequiredWords =
      Record::get_word_count(kMaxFeatureTextBytes + kHashBlockBytes) + Record::get_word_count(0);
  if (used_block_words_ + kRequiredWords > blocks_.back().size()) [[unlikely]] {
    add_block();
  }
  const RecordOffset offset = ((blocks_.size() - 1) << kOffsetBits) + used_block_words_;
  const TokenType token_type =
      is_whole_word(feature.type) ? tokens.list[feature.token].type : TokenType::word;
  Record& record = *new (&get_record(offset)) Record{
      feature.key, term.delta, static_cast<std::uint16_t>(term.label), 0, feature.type, token_type};
  record.size = format_feature(feature, tokens, record.text());
  used_block_words_ += Record::get_word_count(record.size);
  // Written last, because format_feature() may write past the end of the text.
  new (&get_record(offset + Record::get_word_count(record.size))) Record{};
  text_bytes_ += record.size;
  ++record_count_;
  return offset;
}

// Whether a feature is new is unpredictable, so the batch is partitioned by that without a branch.
// Each pass prefetches for a later one.
template <typename GetTerm>
void CountTable::add_batch(std::span<const Feature> batch, const TokenizedText& tokens,
                           GetTerm get_term) {
  CONNOTATION_ASSERT(batch.size() <= kBatchSize);
  if (blocks_.empty()) {
    add_block();
  }
  if (record_count_ + kBatchSize > kMaxRecordsPerBucket * buckets_.size()) {
    grow_index();
  }
  const auto get_tag = [&](const Feature& feature) {
    return compute_tag(feature.key, get_term(feature).label);
  };
  struct Match {
    const Feature* feature;
    Record* record;
  };
  std::array<Match, kBatchSize> matches;
  std::array<const Feature*, kBatchSize> unmatched;
  std::size_t match_count = 0;
  std::size_t unmatched_count = 0;
  for (const Feature& feature : batch) {
    prefetch_line(&buckets_[get_home_bucket(get_tag(feature))]);
  }
  for (const Feature& feature : batch) {
    const std::uint32_t tag = get_tag(feature);
    const Bucket& bucket = buckets_[get_home_bucket(tag)];
    const unsigned mask = bucket.match(tag);
    const unsigned is_matched = mask != 0 ? 1 : 0;
    const std::size_t slot = std::countr_zero(mask | 1U << (kBucketSlots - 1));
    Record& record = get_record(bucket.records[slot] & (0 - is_matched));
    prefetch_line(&record.key);
    prefetch_line(&record.delta.extra_weight);
    matches[match_count] = {&feature, &record};
    unmatched[unmatched_count] = &feature;
    match_count += is_matched;
    unmatched_count += 1 - is_matched;
  }
  const auto add_delta = [&](const Feature& feature, Record& record) {
    const CountDelta delta = get_term(feature).delta;
    record.delta = {record.delta.count + delta.count,
                    record.delta.extra_weight + delta.extra_weight};
  };
  const auto add_or_insert = [&](const Feature& feature) {
    const std::uint32_t tag = get_tag(feature);
    const auto [index, slot] = find_slot(feature.key, tag);
    Bucket& bucket = buckets_[index];
    if (bucket.tags[slot] != 0) {
      add_delta(feature, get_record(bucket.records[slot]));
    } else {
      bucket.records[slot] = append_record(feature, tokens, get_term(feature));
      bucket.tags[slot] = tag;
    }
  };
  for (const Feature* feature : std::span(unmatched).first(unmatched_count)) {
    add_or_insert(*feature);
  }
  for (const auto [feature, record] : std::span(matches).first(match_count)) {
    if (record->key == feature->key) [[likely]] {
      add_delta(*feature, *record);
    } else {
      add_or_insert(*feature);
    }
  }
}

void CountTable::add(std::span<const Feature> features, const TokenizedText& tokens, LabelId label,
                     CountDelta delta) {
  for (std::size_t start = 0; start < features.size(); start += kBatchSize) {
    check_interrupt_at(start + kBatchSize - 1);
    add_batch(features.subspan(start, std::min(kBatchSize, features.size() - start)), tokens,
              [term = Term{label, delta}](const Feature& /*feature*/) { return term; });
  }
}

// Each batch of unigrams is added as the tokens of a text.
void CountTable::add_with_subwords(const CountTable& unigrams, Totals& totals) {
  constexpr std::size_t kMaxTokens = kBatchSize / (1 + kMaxSubwords);
  std::array<char, kMaxTokens * kMaxTokenBytes + kHashBlockBytes> bytes{};
  std::array<Token, kMaxTokens> token_list;
  std::array<Term, kMaxTokens> terms;
  std::array<Feature, kBatchSize> features;
  const TokenizedText tokens{token_list, bytes.data()};
  std::uint32_t token_count = 0;
  Feature* features_end = features.data();
  const auto flush = [&] {
    add_batch({features.data(), features_end}, tokens,
              [&](const Feature& feature) -> const Term& { return terms[feature.token]; });
    token_count = 0;
    features_end = features.data();
  };
  unigrams.for_each_record([&](Record& record, RecordOffset /*offset*/) {
    CONNOTATION_ASSERT(record.size <= kMaxTokenBytes && record.type != FeatureType::length);
    const auto offset = static_cast<std::uint32_t>(token_count * kMaxTokenBytes);
    std::copy_n(record.text(), record.size, &bytes[offset]);
    token_list[token_count] = {.hash = make_feature_key(record.type, record.key),
                               .offset = offset,
                               .size = static_cast<std::uint8_t>(record.size),
                               .type = record.token_type};
    terms[token_count] = {record.label, record.delta};
    Feature* const unigram = features_end;
    *unigram = {record.key, token_count, record.type};
    features_end = extract_subwords(*unigram, tokens, unigram + 1);
    totals.get_label(record.label).tokens += record.delta.count * (features_end - unigram - 1);
    if (++token_count == kMaxTokens) {
      flush();
    }
  });
  flush();
}

CountTable::CountDelta CountTable::get_delta(std::uint64_t key, LabelId label) const {
  if (buckets_.empty()) {
    return {};
  }
  const auto [index, slot] = find_slot(key, compute_tag(key, label));
  const RecordOffset offset = buckets_[index].records[slot];
  return offset != 0 ? get_record(offset).delta : CountDelta{};
}

void write_count_delta(LabelId label, CountTable::CountDelta delta, std::string& out) {
  SparseRowWriter writer(out);
  writer.add(label, delta.count);
  writer.add(make_column(ColumnBlock::extra_weight, label), delta.extra_weight);
}

EntryStreamPtr CountTable::drain() {
  return std::make_unique<SortedStream>(std::exchange(*this, {}));
}

}  // namespace connotation
