#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/common/error.hpp"
#include "core/format/page_builder.hpp"
#include "core/format/sorted_run.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

using Pages = std::vector<std::string>;

constexpr std::array kLayouts{PageLayout::standard, PageLayout::dictionary};

Pages write_entries(EntryStream& entries, PageLayout layout) {
  Pages pages;
  write_pages(
      entries, [&](std::string_view page, std::uint64_t /*last_key*/) { pages.emplace_back(page); },
      layout);
  return pages;
}

Pages write_model(const ReferenceModel& table, PageLayout layout = PageLayout::standard) {
  return write_entries(*make_entry_stream(table), layout);
}

EntryStreamPtr open_pages(const Pages& pages) {
  return read_pages([&, next = std::size_t{0}]() mutable {
    return next < pages.size() ? std::string_view(pages[next++]) : std::string_view();
  });
}

ReferenceModel read_model(const Pages& pages) { return read_reference_model(open_pages(pages)); }

ReferenceModel make_random_model(int element_count) {
  Random random(element_count);
  return generate_reference_model(random, element_count, element_count);
}

TEST(PageReader, RoundTripsEntries) {
  for (const int element_count : {0, 1, 200, 5000}) {
    const ReferenceModel table = make_random_model(element_count);
    for (const PageLayout layout : kLayouts) {
      EXPECT_EQ(read_model(write_model(table, layout)), table) << element_count;
    }
  }
}

TEST(PageWriter, StoresLargestEntry) {
  ReferenceModel table = make_random_model(300);
  for (std::uint32_t column = 0; column < kColumnCount; ++column) {
    table[std::string(kMaxFeatureTextBytes, 'x')][column] =
        std::numeric_limits<std::int64_t>::min();
  }
  for (const PageLayout layout : kLayouts) {
    EXPECT_EQ(read_model(write_model(table, layout)), table);
  }
}

TEST(PageWriter, ConvertsBetweenLayouts) {
  const ReferenceModel table = make_random_model(2000);
  for (const PageLayout from : kLayouts) {
    const Pages pages = write_model(table, from);
    for (const PageLayout to : kLayouts) {
      EXPECT_EQ(write_entries(*open_pages(pages), to), write_model(table, to));
    }
  }
}

// Every word has one of two rows.
ReferenceModel make_repetitive_model(std::uint32_t column_count) {
  ReferenceModel table;
  for (int word = 0; word < 1000; ++word) {
    for (std::uint32_t column = 0; column < column_count; ++column) {
      table[std::to_string(word)][column] = 1 + word % 2;
    }
  }
  return table;
}

TEST(DictionaryPage, StoresEqualRowsOnce) {
  const ReferenceModel table = make_repetitive_model(10);
  EXPECT_EQ(write_model(table, PageLayout::dictionary).size(),
            (table.size() + kMaxDictionaryEntries - 1) / kMaxDictionaryEntries);
}

TEST(DictionaryPage, IsNotMixedWithStandardPages) {
  const auto write_empty_page = [](PageLayout layout, std::uint64_t first_key,
                                   std::uint64_t last_key) {
    return std::string(PageBuilder(layout).finish(first_key, last_key));
  };
  const Pages pages{
      write_empty_page(PageLayout::standard, 0, 9),
      write_empty_page(PageLayout::dictionary, 10, std::numeric_limits<std::uint64_t>::max())};
  EXPECT_EQ(get_error_code([&] { read_model(pages); }), ErrorCode::corrupt_data);
}

// Redaction undoes the sharing of rows, so the result is far larger than the page.
TEST(DictionaryPage, CanRedactEveryEntryWithALongSharedRow) {
  const ReferenceModel table = make_repetitive_model(250);
  for (const std::string& bytes : write_model(table, PageLayout::dictionary)) {
    const PageView page(bytes);
    std::vector<std::uint64_t> keys(page.size());
    for (std::size_t i = 0; i < page.size(); ++i) {
      keys[i] = page.at(i).key;
    }
    const std::string redacted = redact_page(page, keys);
    for (const std::uint64_t key : keys) {
      const FeatureEntry entry = PageView(redacted).find(key).value();
      EXPECT_TRUE(entry.is_redacted());
      EXPECT_EQ(unpack(entry.row), table.at(std::string(page.find(key).value().text)));
    }
  }
}

TEST(PageWriter, PartitionsKeySpaceIntoPagesBelowToastThreshold) {
  const Pages pages = write_model(make_random_model(5000));
  ASSERT_GT(pages.size(), 10U);
  std::uint64_t next_key = 0;
  for (const std::string& bytes : pages) {
    const PageView page(bytes);
    EXPECT_EQ(page.first_key(), next_key);
    EXPECT_LT(bytes.size(), 2000U);
    next_key = page.last_key() + 1;
  }
  EXPECT_EQ(next_key, 0U);
}

TEST(SortedRun, RoundTripsEntries) {
  const ReferenceModel table = make_random_model(3000);
  const connotation::SortedRun run(*make_entry_stream(table));
  EXPECT_EQ(run.size().entries, table.size());
  EXPECT_EQ(read_reference_model(run.entries()), table);
}

TEST(SearchPages, ReadsEachPageOnce) {
  const ReferenceModel table = make_random_model(3000);
  const Pages bytes = write_model(table);
  const std::vector<PageView> pages(bytes.begin(), bytes.end());
  std::vector<std::uint64_t> keys;
  for (int word = 1; word <= 3000; ++word) {
    keys.push_back(compute_word_key("w" + std::to_string(word)));
  }
  std::sort(keys.begin(), keys.end());
  ReferenceModel found;
  std::size_t read_count = 0;
  const auto get_page = [&](std::size_t index) {
    ++read_count;
    return find_page_for_key(keys[index], pages, &PageView::last_key);
  };
  search_pages(get_page, keys, [&](std::size_t index, const FeatureEntry& entry) {
    EXPECT_EQ(entry.key, keys[index]);
    found[std::string(entry.text)] = unpack(entry.row);
  });
  EXPECT_EQ(found, table);
  EXPECT_EQ(read_count, pages.size());
}

TEST(RedactPage, KeepsKeysAndRowsButNotText) {
  const std::string bytes =
      write_model({{"public", {{0, 1}}}, {"secret", {{1, 2}}}, {"cancelled", {}}}).at(0);
  std::vector<std::uint64_t> keys{compute_word_key("secret"), compute_word_key("cancelled")};
  std::sort(keys.begin(), keys.end());
  const std::string redacted = redact_page(PageView(bytes), keys);
  EXPECT_EQ(redacted.find("secret"), std::string::npos);
  EXPECT_EQ(redacted.find("cancelled"), std::string::npos);
  EXPECT_EQ(read_model({redacted}), (ReferenceModel{{"public", {{0, 1}}}, {"", {{1, 2}}}}));
  const FeatureEntry entry = PageView(redacted).find(compute_word_key("secret")).value();
  EXPECT_TRUE(entry.is_redacted());
  EXPECT_EQ(entry.type, FeatureType::word);
  EXPECT_EQ(redact_page(PageView(redacted), keys), redacted);
}

TEST(PageReader, ThrowsOnMissingOrReorderedPage) {
  const Pages pages = write_model(make_random_model(1000));
  for (std::size_t i = 0; i < pages.size(); ++i) {
    const std::size_t other = (i + 1) % pages.size();
    Pages incomplete = pages;
    incomplete.erase(incomplete.begin() + static_cast<std::ptrdiff_t>(i));
    Pages swapped = pages;
    std::swap(swapped[i], swapped[other]);
    EXPECT_EQ(get_error_code([&] { read_model(incomplete); }), ErrorCode::corrupt_data) << i;
    EXPECT_EQ(get_error_code([&] { read_model(swapped); }), ErrorCode::corrupt_data) << i;
    EXPECT_EQ(
        get_error_code([&] { return PageView(pages[other]).find(PageView(pages[i]).last_key()); }),
        ErrorCode::corrupt_data);
  }
}

// A scan would return such an entry, but a lookup would not find it.
TEST(PageReader, ThrowsOnTagThatDoesNotMatchKey) {
  std::string page = write_model({{"word", {{0, 1}}}}).at(0);
  page.resize(page.size() - kChecksumBytes);
  char& tag = page[page.size() - kPageTrailerBytes - sizeof(std::uint16_t) - 1];
  ASSERT_EQ(tag, get_page_tag(compute_word_key("word")));
  tag = static_cast<char>(~tag);
  append_checksum(page);
  EXPECT_EQ(get_error_code([&] { read_model({page}); }), ErrorCode::corrupt_data);
}

TEST(PageReader, ThrowsOnEveryTruncationAndBitFlip) {
  const std::string page = write_model(make_random_model(20)).at(0);
  for (std::size_t bit = 0; bit < 8 * page.size(); ++bit) {
    std::string altered = page;
    altered[bit / 8] = static_cast<char>(altered[bit / 8] ^ (1 << bit % 8));
    ASSERT_EQ(get_error_code([&] { read_model({altered}); }), ErrorCode::corrupt_data) << bit;
    ASSERT_EQ(get_error_code([&] { read_model({page.substr(0, bit / 8)}); }),
              ErrorCode::corrupt_data)
        << bit;
  }
}

}  // namespace
}  // namespace connotation::testing_model
