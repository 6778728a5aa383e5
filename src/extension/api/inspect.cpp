// SQL functions that show the contents of a model, including those behind the views.
#include "core/common/hash.hpp"
#include "core/common/message_format.hpp"
#include "core/evaluation/top_tokens.hpp"
#include "core/methods/multi_label/fit_parameters.hpp"
#include "extension/api/arguments.hpp"
#include "extension/api/bar_chart.hpp"
#include "extension/backend/scoring_state.hpp"
#include "extension/pg/jsonb.hpp"
#include "extension/pg/recoverable.hpp"
#include "extension/pg/row_stream.hpp"
#include "extension/pg/spi.hpp"
#include "extension/storage/corruption.hpp"

namespace connotation::api {
namespace {

// A view lists every model, so one that is corrupt or in a later format must not make it fail.
// Calls `read`, and returns its error in those two cases.
std::optional<Error> catch_unreadable_model(const std::function<void()>& read) {
  std::optional<Error> error = pg::run_recoverable(read);
  if (error && !storage::is_unreadable_model(*error)) {
    throw Error(*error);
  }
  return error;
}

// The same, but reports the error, which names the model, as a warning. Returns whether `read`
// succeeded.
bool read_model_or_warn(const std::function<void()>& read) {
  const std::optional<Error> error = catch_unreadable_model(read);
  if (error) {
    pg::report_as_warning(*error);
  }
  return !error;
}

pg::Value make_thresholds_value(const LabelSet& labels, const LabelThresholds& thresholds) {
  std::vector<std::pair<std::string_view, double>> members;
  for (const auto& [label, threshold] : thresholds) {
    members.emplace_back(labels.names()[label], threshold);
  }
  return pg::make_json_object(members);
}

// Only a multi-label fit chooses thresholds.
pg::Value make_fitted_thresholds_value(const Settings& settings, const Totals& totals) {
  if (!settings.multi_label || !totals.is_fitted()) {
    return {};
  }
  MultiLabelFitParameters parameters;
  catch_unreadable_model([&] { parameters = MultiLabelFitParameters::from_totals(totals); });
  LabelThresholds thresholds;
  for (LabelId label = 0; label < parameters.labels.size(); ++label) {
    if (parameters.labels[label].is_fitted()) {
      thresholds.emplace(label, parameters.labels[label].threshold);
    }
  }
  return make_thresholds_value(settings.labels, thresholds);
}

void add_count_rows(pg::ResultSet& rows, std::string_view model_name, const LabelSet& labels,
                    const FeatureEntry& entry) {
  for (SparseRowReader counts(entry.row); counts.next() && counts.column() < labels.size();) {
    rows.add({model_name, entry.text, get_feature_type_name(entry.type),
              labels.names()[counts.column()], counts.value()});
  }
}

// The state of connotation_model_counts between calls.
struct CountScan {
  static constexpr std::size_t kRowsPerBatch = 8192;

  struct Row {
    std::string token;
    FeatureType type;
    LabelId label;
    std::int64_t count;
  };

  void open(const operations::Model& model) {
    model_name = model.name();
    reader.emplace(model.make_reader()).exclude_fitted_weights();
    labels = &reader->config()->labels();
    entries = reader->entries();
  }

  // The batch is empty at the end of the model.
  void read_batch() {
    rows.clear();
    next_row = 0;
    for (const FeatureEntry* entry = nullptr;
         rows.size() < kRowsPerBatch && (entry = entries->next()) != nullptr;) {
      for (SparseRowReader counts(entry->row); counts.next() && counts.column() < labels->size();) {
        rows.push_back({std::string(entry->text), entry->type, counts.column(), counts.value()});
      }
    }
  }

  std::string model_name;
  std::optional<storage::ModelReader> reader;
  const LabelSet* labels = nullptr;
  EntryStreamPtr entries;
  std::vector<Row> rows;
  std::size_t next_row = 0;
};

// Returns `token` and, if it differs, its normalized form.
std::vector<std::string> list_lookup_texts(std::string_view token, const ModelConfig& config) {
  std::string normalized;
  const TokenizedText tokens = config.tokenize(token, backend::get_scoring_state());
  for (const Token& next : tokens.list) {
    normalized.append(normalized.empty() ? "" : " ").append(tokens.text(next));
  }
  std::vector<std::string> texts{std::string(token)};
  if (normalized != token) {
    texts.push_back(std::move(normalized));
  }
  return texts;
}

// Returns one feature of each type that can have `text`.
std::vector<Feature> list_features_with_text(std::string_view text) {
  const std::string padded = std::string(text).append(kHashBlockBytes, '\0');
  std::vector<Feature> features;
  for (std::size_t index = 0; index < kFeatureTypeCount; ++index) {
    const auto type = static_cast<FeatureType>(index);
    if (type != FeatureType::bigram || text.find(' ') != std::string_view::npos) {
      Feature& feature = features.emplace_back();
      feature.key = compute_feature_key(type, {padded.data(), text.size()});
      feature.type = type;
    }
  }
  return features;
}

// Gives connotation_top_tokens('mail') a better message than "unknown label".
void check_label_is_not_model(std::string_view label, const operations::Model& model) {
  if (!access::has_access(GetUserId(), label, AccessLevel::inspect)) {
    return;
  }
  const ModelConfigPtr intended = operations::open_model(label, AccessLevel::inspect).find_config();
  const ModelConfigPtr given = model.find_config();
  if (intended != nullptr && (given == nullptr || !given->labels().find(label))) {
    throw Error(ErrorCode::invalid_argument, quote_value(label) + " is a model, not a label",
                "The label comes first, as in connotation_top_tokens(" +
                    pg::quote_sql_literal(intended->labels().names().front()) + ", " +
                    pg::quote_sql_literal(label) + ").");
  }
}

}  // namespace

SQL_FUNCTION(connotation_model_names_0_2) {
  pg::ResultSet rows(args);
  for (const std::string& name : storage::list_model_names()) {
    if (access::has_access(GetUserId(), name, AccessLevel::inspect)) {
      rows.add({name});
    }
  }
  return pg::return_void();
}

// The columns that cannot be read are NULL.
SQL_FUNCTION(connotation_model_summary_0_2) {
  const operations::Model model = open_model_argument(args, 0, AccessLevel::inspect);
  ModelConfigPtr config;
  std::optional<storage::ModelReader> reader;
  read_model_or_warn([&] {
    config = model.get_config();
    reader.emplace(model.make_reader());
  });
  pg::ResultSet rows(args);
  if (config == nullptr) {
    rows.add({{}, {}, {}, {}, {}, {}, {}});
    return pg::return_void();
  }
  const Settings& settings = config->settings();
  const std::string& locale = settings.language.locale;
  rows.add({settings.method->name, locale.empty() ? pg::Value() : pg::Value(locale),
            settings.labels.names(), settings.threshold,
            reader ? pg::Value(reader->totals().texts()) : pg::Value(),
            reader ? pg::Value(reader->totals().is_fitted()) : pg::Value(),
            reader ? pg::Value(static_cast<std::int64_t>(reader->size().bytes)) : pg::Value()});
  return pg::return_void();
}

SQL_FUNCTION(connotation_model_options) {
  const operations::Model model = open_model_argument(args, 0, AccessLevel::inspect);
  pg::ResultSet rows(args);
  ModelConfigPtr config;
  Totals totals;
  // connotation_model_summary gives the warning.
  catch_unreadable_model([&] {
    config = model.get_config();
    totals = model.make_reader().totals();
  });
  if (config == nullptr) {
    rows.add({{}, {}, {}, {}, {}, {}, {}, {}, {}, {}});
    return pg::return_void();
  }
  const Settings& settings = config->settings();
  const std::vector<std::string>& names = settings.labels.names();
  const std::optional<PolarLabels> poles = settings.labels.find_poles();
  const FitSummary& fit = totals.fit_summary;
  rows.add(
      {settings.preprocess.list_names(), settings.multi_label,
       make_thresholds_value(settings.labels, settings.label_thresholds),
       totals.embedding_set_name.empty() ? pg::Value() : pg::Value(totals.embedding_set_name),
       fit.timestamp ? pg::Value::from_datum(TimestampTzGetDatum(*fit.timestamp), TIMESTAMPTZOID)
                     : pg::Value(),
       fit.trained_text_count ? pg::Value(add_checked(totals.texts(), *fit.trained_text_count, -1))
                              : pg::Value(),
       fit.validation_accuracy, poles ? pg::Value(names[poles->positive]) : pg::Value(),
       poles ? pg::Value(names[poles->negative]) : pg::Value(),
       make_fitted_thresholds_value(settings, totals)});
  return pg::return_void();
}

SQL_FUNCTION(connotation_model_labels_0_2) {
  const operations::Model model = open_model_argument(args, 0, AccessLevel::inspect);
  std::optional<storage::ModelReader> reader;
  read_model_or_warn([&] { reader.emplace(model.make_reader()); });
  pg::ResultSet rows(args);
  if (reader) {
    const std::vector<std::string>& names = reader->config()->labels().names();
    for (LabelId label = 0; label < names.size(); ++label) {
      const LabelTotals& totals = reader->totals().labels[label];
      rows.add({names[label], totals.texts, totals.tokens});
    }
  }
  return pg::return_void();
}

// Stops, with a warning, before the first batch that cannot be read.
SQL_FUNCTION(connotation_model_counts_0_2) {
  pg::RowStream rows(args);
  auto& scan = rows.get_state<CountScan>();
  const auto read_batch = [&] {
    if (scan.entries == nullptr) {
      scan.open(open_model_argument(args, 0, AccessLevel::inspect));
    }
    scan.read_batch();
  };
  if (scan.next_row == scan.rows.size() && (!read_model_or_warn(read_batch) || scan.rows.empty())) {
    return rows.return_end();
  }
  const CountScan::Row& row = scan.rows[scan.next_row++];
  return rows.return_row({scan.model_name, row.token, get_feature_type_name(row.type),
                          scan.labels->names()[row.label], row.count});
}

SQL_FUNCTION(connotation_lookup_0_2) {
  const operations::Model model = open_model_argument(args, 1, AccessLevel::inspect);
  const std::optional<std::string_view> token = get_body_argument(args, 0);
  pg::ResultSet rows(args);
  Classifier& classifier = model.get_cached().classifier();
  if (!token) {
    return pg::return_void();
  }
  FeatureTable& feature_table = classifier.feature_table();
  for (const std::string& text : list_lookup_texts(*token, classifier.config())) {
    for (const Feature& feature : list_features_with_text(text)) {
      const RowId row_id =
          feature_table.find_rows({&feature, 1}, backend::get_scoring_state().row_ids).front();
      add_count_rows(rows, model.name(), classifier.config().labels(),
                     {feature.key, feature.type, text, feature_table.rows().get(row_id)});
    }
  }
  return pg::return_void();
}

SQL_FUNCTION(connotation_top_tokens_0_2) {
  const std::string_view label_name = pg::require_argument(args.get_text(0), "label");
  const operations::Model model = open_model_argument(args, 1, AccessLevel::inspect);
  check_label_is_not_model(label_name, model);
  const storage::ModelReader reader = model.make_reader();
  const std::optional<LabelId> label = reader.config()->labels().parse(label_name);
  const std::int32_t limit = pg::require_argument(args.get_int4(2), "n");
  if (limit < 0) {
    throw Error(ErrorCode::invalid_argument,
                "n must not be negative, but is " + std::to_string(limit));
  }
  Classifier classifier(reader.config());
  classifier.set_totals(reader.totals());
  pg::ResultSet rows(args);
  if (label) {
    const std::vector<TopToken> top_tokens =
        find_top_tokens(classifier, *reader.entries(), *label, limit);
    for (const TopToken& token : top_tokens) {
      rows.add({token.token, get_feature_type_name(token.type),
                static_cast<std::int64_t>(token.count), token.weight,
                format_weight_bar(token.weight, top_tokens.front().weight)});
    }
  }
  return pg::return_void();
}

SQL_FUNCTION(connotation_cache_list) {
  pg::ResultSet rows(args);
  for (const std::string& name : storage::list_model_names()) {
    if (!access::has_access(GetUserId(), name, AccessLevel::inspect)) {
      continue;
    }
    if (const cache::CacheUsage usage = cache::get_cache_usage(name);
        usage.shared_bytes + usage.private_bytes > 0) {
      bool is_loaded = false;
      catch_unreadable_model([&] { is_loaded = cache::is_model_loaded(name); });
      rows.add({name, static_cast<std::int64_t>(usage.shared_bytes),
                static_cast<std::int64_t>(usage.private_bytes), is_loaded});
    }
  }
  return pg::return_void();
}

}  // namespace connotation::api
