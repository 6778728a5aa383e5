#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/classifier/settings.hpp"
#include "core/common/error.hpp"

namespace connotation::testing_model {
namespace {

TEST(Settings, AcceptsCountsTrainedBeforeLabelWasAdded) {
  const Settings before;
  Settings after;
  after.threshold = 0.9;
  after.labels.append(std::vector<std::string>{"mixed"});
  EXPECT_TRUE(after.is_compatible_with(before));
  EXPECT_FALSE(before.is_compatible_with(after));

  after.language = make_language_config("", WordList{}, {});
  EXPECT_FALSE(after.is_compatible_with(before));
}

Settings write_and_read(const Settings& settings) {
  std::string bytes;
  settings.write(bytes, settings.get_format_version());
  ByteReader reader(bytes);
  return Settings::read(reader, settings.get_format_version());
}

// make_language_config() rejects these values, but might not with another version of ICU.
TEST(Settings, ReadDoesNotRepeatValidation) {
  Settings settings;
  settings.language = {"qaa", WordList{"not", "§"}, WordList{"BUT"}};
  EXPECT_EQ(write_and_read(settings), settings);
}

TEST(Settings, ReadRejectsMalformedLanguage) {
  for (const LanguageConfig& language :
       {LanguageConfig{"en@ss=none", {}, {}}, LanguageConfig{std::string(65, 'a'), {}, {}},
        LanguageConfig{"", WordList{""}, {}},
        LanguageConfig{"", {}, WordList{std::string(130, 'a')}},
        LanguageConfig{"", WordList(kMaxListEntries + 1, "a"), {}}}) {
    Settings settings;
    settings.language = language;
    EXPECT_THROW(write_and_read(settings), Error);
  }
}

TEST(Settings, RoundTripsLaterSettingsOfLegacyModel) {
  Settings settings;
  settings.set_legacy_counts();
  settings.label_thresholds = {{1, 0.25}, {3, 1}};
  settings.labels.set_named_neutral(3);
  EXPECT_EQ(write_and_read(settings), settings);
}

TEST(Settings, ReadRejectsInvalidLabelThreshold) {
  for (const LabelThresholds& thresholds : {LabelThresholds{{4, 0.5}}, LabelThresholds{{0, 1.5}}}) {
    Settings settings;
    settings.label_thresholds = thresholds;
    EXPECT_THROW(write_and_read(settings), Error);
  }
}

}  // namespace
}  // namespace connotation::testing_model
