#include "extension/storage/settings_table.hpp"

#include <map>

#include "core/common/assert.hpp"
#include "core/common/message_format.hpp"
#include "core/text/normalize.hpp"
#include "extension/pg/index_scan.hpp"
#include "extension/pg/snapshot.hpp"
#include "extension/storage/extension_oids.hpp"
#include "extension/storage/label_thresholds.hpp"
#include "extension/storage/segment_table.hpp"
#include "extension/storage/serialization_check.hpp"

namespace connotation::storage {
namespace {

enum SettingsColumn : std::uint8_t {
  kModel,
  kMethod,
  kLocale,
  kLabels,
  kThreshold,
  kNegators,
  kShifters,
  kPreprocess,
  kPositiveLabel,
  kNegativeLabel,
  kMultiLabel,
  kNeutralLabel,
  kThresholdDigest
};

// kPreprocess and the three label columns hold one more than their value, or this if it is not set.
constexpr std::int16_t kNotSet = 0;

constexpr std::size_t kMaxCachedConfigs = 1024;

// Building a ModelConfig costs far more than checking that its row is unchanged.
struct ConfigCacheEntry {
  std::string row_image;
  bool has_legacy_counts;
  ModelConfigPtr config;
  pg::SnapshotFingerprint validated_under;
};

using ConfigCache = std::map<std::string, ConfigCacheEntry, std::less<>>;

ConfigCache& get_config_cache() {
  static ConfigCache& cache = *new ConfigCache;
  return cache;
}

// The values were validated and canonicalized when the model was created, possibly by another
// version of ICU. Repeating that could reject or change them.
Settings parse_settings_row(const pg::IndexScanCursor& row) {
  const auto get_word_list = [&](SettingsColumn column) -> std::optional<WordList> {
    const std::optional<Datum> array = row.get_nullable(column);
    return array ? std::optional(pg::get_text_array(*array)) : std::nullopt;
  };
  const std::optional<Datum> locale = row.get_nullable(kLocale);
  Settings settings{&find_method(pg::get_text(row[kMethod])),
                    {std::string(locale ? pg::get_text(*locale) : ""), get_word_list(kNegators),
                     get_word_list(kShifters)},
                    LabelSet::from_stored(pg::get_text_array(row[kLabels])),
                    DatumGetFloat8(row[kThreshold])};
  if (DatumGetInt16(row[kPreprocess]) != kNotSet) {
    settings.preprocess.bits = (DatumGetInt16(row[kPreprocess]) - 1) & PreprocessSteps::kAllBits;
  }
  const auto get_label = [&](SettingsColumn column) {
    return static_cast<LabelId>(DatumGetInt16(row[column]) - 1);
  };
  if (DatumGetInt16(row[kNeutralLabel]) != kNotSet) {
    settings.labels.set_named_neutral(get_label(kNeutralLabel));
  }
  if (DatumGetInt16(row[kPositiveLabel]) != kNotSet) {
    settings.labels.set_named_poles({get_label(kPositiveLabel), get_label(kNegativeLabel)});
  }
  settings.multi_label = DatumGetBool(row[kMultiLabel]);
  settings.label_thresholds =
      read_label_thresholds(pg::get_text(row[kModel]), DatumGetInt64(row[kThresholdDigest]));
  settings.check();
  return settings;
}

Settings read_settings(std::string_view model_name, const pg::IndexScanCursor& row) {
  try {
    return parse_settings_row(row);
  } catch (const Error& error) {
    throw Error(ErrorCode::corrupt_data,
                "model " + quote_value(model_name) + " has invalid settings",
                "Drop it with connotation_drop, or call connotation_import with mode => 'replace'.",
                std::string("Its row in connotation_settings was rejected: ") + error.what() + ".");
  }
}

bool has_invalid_settings(std::string_view model_name) {
  const pg::TempMemoryContext temp_context;
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  pg::OpenRelation table(get_extension_oids().settings, AccessShareLock,
                         pg::OpenRelation::without_predicate_locks);
  pg::IndexScanCursor row(table, GetActiveSnapshot(), {pg::make_equal_condition(model_name)});
  if (!row.next()) {
    return false;
  }
  try {
    parse_settings_row(row);
    return false;
  } catch (const Error&) {
    return true;
  }
}

ModelConfigPtr read_config(std::string_view model_name,
                           pg::OpenRelation::PredicateLocking locking) {
  const pg::TempMemoryContext temp_context;
  pg::OpenRelation table(get_extension_oids().settings, AccessShareLock, locking);
  pg::IndexScanCursor row(table, GetActiveSnapshot(), {pg::make_equal_condition(model_name)});
  const bool has_row = row.next();
  if (!has_row && model_name != kDefaultModelName) {
    return nullptr;
  }
  // 0.1.0 set no steps, and a restore of its dump can bring counts for a model that has no row.
  const bool has_legacy_counts = (!has_row || DatumGetInt16(row[kPreprocess]) == kNotSet) &&
                                 has_unpreprocessed_segment(model_name, locking);
  ConfigCache& cache = get_config_cache();
  if (cache.size() >= kMaxCachedConfigs) {
    cache.clear();
  }
  const std::string row_image = has_row ? row.get_row_image() : "";
  ConfigCacheEntry& entry = cache[std::string(model_name)];
  if (entry.config == nullptr || entry.row_image != row_image ||
      entry.has_legacy_counts != has_legacy_counts) {
    Settings settings = has_row ? read_settings(model_name, row) : Settings();
    if (has_legacy_counts) {
      settings.set_legacy_counts();
    }
    entry = {row_image, has_legacy_counts, std::make_shared<ModelConfig>(std::move(settings)), {}};
  }
  return entry.config;
}

// An import or case folding can produce characters that the server encoding cannot represent.
void check_encoding(std::span<const std::string> texts, const std::string& setting_name) {
  for (const std::string& text : texts) {
    if (pg::from_server_encoding(pg::to_server_encoding(text)) != text) {
      throw Error(ErrorCode::unsupported,
                  setting_name + " " + quote_value(text) + " has a character that encoding " +
                      quote_value(GetDatabaseEncodingName()) + " lacks",
                  "Use a database whose encoding is UTF8.");
    }
  }
}

void delete_settings_row(std::string_view model_name) {
  invalidate_config(model_name);
  const pg::ActiveSnapshotScope snapshot(pg::ActiveSnapshotScope::statement);
  pg::OpenRelation table(get_extension_oids().settings, RowExclusiveLock);
  for (pg::IndexScanCursor row(table, SnapshotAny, {pg::make_equal_condition(model_name)});
       row.next();) {
    // The transaction snapshot would keep seeing a row that another transaction has replaced.
    const bool is_current = row.is_visible_to(SnapshotSelf);
    if (is_current != row.is_visible_to(GetActiveSnapshot())) {
      throw_concurrent_change(model_name);
    }
    if (is_current) {
      row.remove();
    }
  }
  delete_label_thresholds(model_name);
}

void replace_settings_row(std::string_view model_name, const Settings& settings) {
  delete_settings_row(model_name);
  const auto encode = [](unsigned value) { return static_cast<std::int16_t>(value + 1); };
  const LanguageConfig& language = settings.language;
  const std::optional<PolarLabels>& poles = settings.labels.named_poles();
  const std::optional<LabelId>& neutral = settings.labels.named_neutral();
  const std::int64_t threshold_digest =
      insert_label_thresholds(model_name, settings.label_thresholds);
  pg::OpenRelation(get_extension_oids().settings, RowExclusiveLock)
      .insert({model_name, settings.method->name,
               language.locale.empty() ? pg::Value() : pg::Value(language.locale),
               settings.labels.names(), settings.threshold, language.negators, language.shifters,
               settings.has_legacy_counts ? kNotSet : encode(settings.preprocess.bits),
               poles ? encode(poles->positive) : kNotSet, poles ? encode(poles->negative) : kNotSet,
               settings.multi_label, neutral ? encode(*neutral) : kNotSet, threshold_digest});
}

}  // namespace

void check_model_name(std::string_view model_name) {
  if (model_name.size() > kMaxModelNameBytes) {
    throw Error(ErrorCode::limit_exceeded, "model name " + quote_value(model_name) + " is too long",
                "A name can have at most " + std::to_string(kMaxModelNameBytes) + " bytes.");
  }
  if (model_name.empty() || trim(model_name) != model_name) {
    throw Error(ErrorCode::invalid_argument, "invalid model name " + quote_value(model_name),
                "A name cannot be empty, or begin or end with white space.");
  }
}

std::vector<std::string> list_model_names() {
  std::vector<std::string> names{std::string(kDefaultModelName)};
  pg::OpenRelation table(get_extension_oids().settings, AccessShareLock);
  for (pg::IndexScanCursor row(table, GetActiveSnapshot(), {}); row.next();) {
    if (const std::string_view name = pg::get_text(row[kModel]); name != kDefaultModelName) {
      names.emplace_back(name);
    }
  }
  return names;
}

ModelConfigPtr find_model_config(std::string_view model_name) {
  return read_config(model_name, pg::OpenRelation::with_predicate_locks);
}

ModelConfigPtr find_model_config(const ModelLock& lock) {
  return read_config(lock.model_name(), pg::OpenRelation::without_predicate_locks);
}

ModelConfigPtr get_model_config(std::string_view model_name) {
  ModelConfigPtr config = find_model_config(model_name);
  if (config == nullptr) {
    throw_unknown_model(model_name);
  }
  return config;
}

void throw_unknown_model(std::string_view model_name) {
  std::string hint = "Create it with connotation_create. The view connotation_models lists them.";
  if (model_name.find(' ') != std::string_view::npos) {
    hint += " If this is a text or a query, put it before the model's name.";
  }
  const std::string normalized =
      model_name.size() <= 2 * kMaxModelNameBytes ? normalize_name(model_name) : "";
  for (const std::string& name : list_model_names()) {
    if (normalize_name(name) == normalized) {
      hint =
          "Perhaps you meant " + quote_value(name) + ": case and spaces matter in a model's name.";
    }
  }
  throw Error(ErrorCode::unknown_object, "model " + quote_value(model_name) + " does not exist",
              hint);
}

void invalidate_config(std::string_view model_name) {
  get_config_cache().erase(std::string(model_name));
}

void set_config_validated(std::string_view model_name) {
  const auto entry = get_config_cache().find(model_name);
  CONNOTATION_ASSERT(entry != get_config_cache().end());
  entry->second.validated_under.capture();
}

ModelConfigPtr find_validated_config(std::string_view model_name) {
  const auto entry = get_config_cache().find(model_name);
  return entry != get_config_cache().end() &&
                 entry->second.validated_under.matches_active_snapshot()
             ? entry->second.config
             : nullptr;
}

void save_settings(const MaintenanceLock& lock, const Settings& settings) {
  CONNOTATION_ASSERT(lock.is_held());
  check_model_name(lock.model_name());
  settings.check();
  const LanguageConfig& language = settings.language;
  check_encoding(settings.labels.names(), "label");
  check_encoding(language.negators.value_or(WordList()), "negator");
  check_encoding(language.shifters.value_or(WordList()), "shifter");
  replace_settings_row(lock.model_name(), settings);
}

void delete_settings(const ExclusiveModelLock& lock) {
  CONNOTATION_ASSERT(lock.is_held());
  delete_settings_row(lock.model_name());
}

void discard_invalid_settings(std::string_view model_name) {
  // In a read-only transaction, the caller's ModelLock reports the error.
  if (XactReadOnly || !has_invalid_settings(model_name)) {
    return;
  }
  // Stands in for the model's lock. Another transaction may replace the row while this one waits.
  const pg::OpenRelation table(get_extension_oids().settings, ShareRowExclusiveLock);
  if (has_invalid_settings(model_name)) {
    replace_settings_row(model_name, Settings());
  }
}

}  // namespace connotation::storage
