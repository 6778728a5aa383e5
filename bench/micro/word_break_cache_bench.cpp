// Time per chunk with and without the word break cache.
#include "core/text/word_break_cache.hpp"

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/text/icu_tokenizer.hpp"
#include "core/text/normalize.hpp"

namespace connotation {
namespace {

// state.range(0) is the number of distinct chunks. 1 << 10 fit in the cache; 1 << 18 do not.
void tokenize_chunks(benchmark::State& state, decltype(&tokenize_icu) tokenize) {
  std::vector<std::string> chunks;
  for (std::int64_t i = 0; i < state.range(0); ++i) {
    chunks.push_back("质量很差" + std::to_string(i));
  }

  TokenBuffer buffer;
  std::size_t index = 0;
  for ([[maybe_unused]] auto _ : state) {
    buffer.bytes.clear();
    buffer.tokens.clear();
    tokenize(chunks[index], CaseMapping::standard, buffer);
    index = (index + 1) % chunks.size();
  }
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK_CAPTURE(tokenize_chunks, cached, tokenize_chunk_cached)->Arg(1 << 10)->Arg(1 << 18);
BENCHMARK_CAPTURE(tokenize_chunks, uncached, tokenize_icu)->Arg(1 << 10);

}  // namespace
}  // namespace connotation
