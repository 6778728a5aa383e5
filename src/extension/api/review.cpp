// SQL functions that choose the rows for a person to label or to check.
#include <algorithm>
#include <cmath>
#include <functional>

#include "core/common/hash.hpp"
#include "core/common/hash_sample.hpp"
#include "core/common/ranges.hpp"
#include "core/evaluation/cross_validation.hpp"
#include "core/evaluation/suggestions.hpp"
#include "core/format/codec.hpp"
#include "extension/api/arguments.hpp"
#include "extension/backend/progress_reporter.hpp"
#include "extension/operations/embeddings.hpp"
#include "extension/operations/example_store.hpp"
#include "extension/operations/fit.hpp"
#include "extension/operations/user_query.hpp"

namespace connotation::api {
namespace {

// The limits on the sample that suggestions come from. Nobody would read a longer text.
constexpr std::size_t kMaxSampledRows = 16384;
constexpr std::size_t kMaxSampledBytes = std::size_t{64} << 20;
constexpr std::size_t kMaxSampledRowBytes = std::size_t{1} << 20;

// The id and the body of a row, in one string that a tuplestore can hold.
class PackedRow {
 public:
  explicit PackedRow(std::string_view bytes) : bytes_(bytes) {}

  PackedRow(std::optional<std::string_view> id, std::string_view body) {
    write_varint(bytes_, id ? 1 : 0);
    write_string(bytes_, id.value_or(""));
    bytes_ += body;
  }

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  [[nodiscard]] std::optional<std::string_view> get_id() const {
    ByteReader reader(bytes_);
    return reader.read_varint() != 0 ? std::optional(reader.read_string()) : std::nullopt;
  }

  [[nodiscard]] std::string_view get_body() const {
    ByteReader reader(bytes_);
    reader.read_varint();
    reader.read_string();
    return reader.rest();
  }

 private:
  std::string bytes_;
};

// Runs the query in argument 0, whose first two `columns` are an id and a body. For each row that
// has a body, calls visit(body, get_text), where get_text(column) returns a nullable text.
template <typename Visitor>
void run_row_query(const pg::FunctionArgs& args,
                   std::initializer_list<operations::QueryColumn> columns, const char* usage_hint,
                   Visitor visit) {
  const pg::QueryDescription query = operations::describe_user_query(
      pg::require_argument(args.get_bytes(0), "query"), columns, usage_hint);
  operations::check_text_column(query, 1, usage_hint);
  backend::ProgressReporter progress;
  pg::run_select(
      operations::cast_columns(query, columns), [&](const Datum* values, const bool* nulls) {
        if (!nulls[1]) {
          const auto get_text = [&](int column) {
            return nulls[column] ? std::nullopt : std::optional(pg::get_text(values[column]));
          };
          visit(backend::get_input_text(values[1]), get_text);
          progress.count_text("read");
        }
      });
}

pg::Value make_label_name(const ModelConfig& config, std::optional<LabelId> label) {
  return label ? pg::Value(config.labels().names()[*label]) : pg::Value();
}

std::size_t get_suggestion_count(const pg::FunctionArgs& args, int index) {
  const std::int32_t count = pg::require_argument(args.get_int4(index), "n");
  if (count < 0 || count > std::int32_t{kMaxSuggestions}) {
    throw Error(ErrorCode::invalid_argument, "n must be from 0 to " +
                                                 std::to_string(kMaxSuggestions) + ", not " +
                                                 std::to_string(count));
  }
  return count;
}

// In a multi-label model, a label that the row should not have is in `label`, and one that it lacks
// is in `predicted_label`.
struct Mislabel {
  PackedRow row;
  std::optional<LabelId> label;
  std::optional<LabelId> predicted_label;
  double probability;
  double label_probability;
};

// Collects the rows whose prediction disagrees with their label.
class MislabelList {
 public:
  explicit MislabelList(std::size_t max_bytes) : free_bytes_(max_bytes) {}

  // A label that no other fold has cannot be predicted, which is no evidence against it.
  void add_if_mislabelled(const PackedRow& row, LabelId label, const Prediction& prediction) {
    const std::optional<LabelId> predicted_label = prediction.get_top_label();
    if (!predicted_label || predicted_label == label || std::isinf(prediction.scores[label])) {
      return;
    }
    add({row, label, *predicted_label, prediction.probability(*predicted_label),
         prediction.probability(label)});
  }

  // The same for a multi-label model, which decides each label separately.
  void add_mislabelled_labels(const PackedRow& row, const LabelList& labels,
                              const LabelList& predicted_labels, const Prediction& prediction) {
    for (LabelId label = 0; label < prediction.scores.size(); ++label) {
      if (labels.contains(label) == predicted_labels.contains(label) ||
          std::isinf(prediction.scores[label])) {
        continue;
      }
      const double probability = prediction.probability(label);
      add(labels.contains(label)
              ? Mislabel{row, label, std::nullopt, 1 - probability, probability}
              : Mislabel{row, std::nullopt, label, probability, 1 - probability});
    }
  }

  // If errors are random, the odds that a label is wrong fall with its probability.
  std::vector<Mislabel> take_sorted() && {
    std::stable_sort(mislabels_.begin(), mislabels_.end(),
                     [](const Mislabel& a, const Mislabel& b) {
                       return a.label_probability < b.label_probability;
                     });
    return std::move(mislabels_);
  }

 private:
  void add(Mislabel mislabel) {
    const std::size_t bytes = sizeof(Mislabel) + mislabel.row.bytes().size();
    if (bytes > free_bytes_) {
      throw Error(ErrorCode::limit_exceeded, "too many disagreeing rows for the memory limit",
                  "Pass a sample of the rows, or have a superuser raise connotation.fit_memory.");
    }
    free_bytes_ -= bytes;
    mislabels_.push_back(std::move(mislabel));
  }

  std::size_t free_bytes_;
  std::vector<Mislabel> mislabels_;
};

}  // namespace

SQL_FUNCTION(connotation_suggest) {
  const operations::Model model = open_model_argument(args, 1, AccessLevel::classify);
  const ModelConfigPtr config = model.get_config();
  const std::size_t max_count = get_suggestion_count(args, 2);
  const auto embeddings = operations::open_embedding_set(args.get_text(3));

  HashSample<PackedRow> sample(kMaxSampledRows, kMaxSampledBytes);
  run_row_query(args, {{"id"}, {"body"}},
                "Pass a query that returns an id and then a text, such as "
                "'SELECT id, body FROM reviews WHERE label IS NULL'.",
                [&](std::string_view body, auto get_text) {
                  const std::optional<std::string_view> id = get_text(0);
                  if (const std::size_t bytes = id.value_or("").size() + body.size();
                      bytes <= kMaxSampledRowBytes) {
                    sample.add(hash_bytes(body), bytes, [&] { return PackedRow(id, body); });
                  }
                });
  const std::vector<PackedRow> sampled_rows = std::move(sample).take_values();
  std::vector<std::string_view> texts(sampled_rows.size());
  ranges::transform(sampled_rows, texts.begin(), std::mem_fn(&PackedRow::get_body));

  // Unlike get_classifier(), this does not warn about an untrained model.
  const auto get_classifier = [&]() -> Classifier& { return model.get_cached().classifier(); };
  const std::vector<Suggestion> suggestions =
      suggest_texts(texts, max_count, get_classifier, embeddings ? &embeddings->set : nullptr);
  pg::ResultSet rows(args);
  for (const auto& [text_index, label, margin] : suggestions) {
    rows.add({sampled_rows[text_index].get_id(), texts[text_index], make_label_name(*config, label),
              margin});
  }
  return pg::return_void();
}

SQL_FUNCTION(connotation_find_mislabels) {
  const ModelConfigPtr config = open_model_argument(args, 1, AccessLevel::classify).get_config();
  const int fold_count = pg::require_argument(args.get_int4(2), "folds");
  check_folds(fold_count);
  const bool should_fit = args.get_bool(3).value_or(config->method().supports_fit);
  if (should_fit) {
    check_can_fit(config->method());
  }
  const auto embeddings =
      should_fit ? operations::open_embedding_set(args.get_text(4)) : std::nullopt;

  operations::ExampleStore store;
  run_row_query(
      args, {{"id"}, {"body"}, {"label"}},
      "Pass a query that returns an id, a text and its label, such as "
      "'SELECT id, body, label FROM reviews'.",
      [&](std::string_view body, auto get_text) {
        if (const auto labels = parse_labels(config->settings(), get_text(2).value_or(""), body)) {
          store.add({PackedRow(get_text(0), body).bytes(), *labels});
        }
      });

  // cross_validate() reports a prediction while it visits the example.
  const PackedRow* current_row = nullptr;
  const ExampleSource examples = [&](const ExampleVisitor& visit) {
    store.read([&](const Example& packed) {
      const PackedRow row(packed.text);
      current_row = &row;
      visit({row.get_body(), packed.labels});
      current_row = nullptr;
    });
  };
  const std::size_t list_bytes = operations::get_fit_memory_bytes() / 4;
  MislabelList mislabels(list_bytes);
  backend::ProgressReporter progress;
  cross_validate(
      config, examples, fold_count, should_fit,
      [&](const Example& example, const Classifier& classifier, const Prediction* prediction) {
        CONNOTATION_ASSERT(current_row != nullptr);
        if (prediction == nullptr) {
          return;
        }
        if (config->settings().multi_label) {
          mislabels.add_mislabelled_labels(*current_row, example.labels,
                                           LabelList(classifier.select_labels(*prediction)),
                                           *prediction);
        } else {
          mislabels.add_if_mislabelled(*current_row, example.label(), *prediction);
        }
      },
      [&](const std::string& step) { progress.report_step(step); },
      operations::get_fit_memory_bytes() - list_bytes, operations::make_auxiliary_data(embeddings));

  pg::ResultSet rows(args);
  for (const Mislabel& mislabel : std::move(mislabels).take_sorted()) {
    rows.add({mislabel.row.get_id(), mislabel.row.get_body(),
              make_label_name(*config, mislabel.label),
              make_label_name(*config, mislabel.predicted_label), mislabel.probability,
              mislabel.label_probability});
  }
  return pg::return_void();
}

}  // namespace connotation::api
