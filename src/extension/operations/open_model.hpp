// The one entry to a model for SQL functions and triggers.
#pragma once

#include <string_view>

#include "core/classifier/classifier.hpp"
#include "extension/access/check.hpp"
#include "extension/cache/model_cache.hpp"
#include "extension/storage/model_lock.hpp"
#include "extension/storage/model_reader.hpp"
#include "extension/storage/settings_table.hpp"

namespace connotation::operations {

using access::AccessLevel;

// A handle on a model name, which proves that access was checked.
// The model need not exist: the methods that need it throw if it does
// not.
class Model {
 public:
  [[nodiscard]] std::string_view name() const { return name_; }

  // These read under the active snapshot. find_config returns null if the model does not exist.
  [[nodiscard]] ModelConfigPtr find_config() const { return storage::find_model_config(name_); }
  [[nodiscard]] ModelConfigPtr get_config() const { return storage::get_model_config(name_); }
  [[nodiscard]] storage::ModelReader make_reader() const { return storage::ModelReader(name_); }

  // These use the backend's cache, and are cheap enough to call for every row. The result is valid
  // until the next such call or until any SQL runs. get_classifier also warns, once per statement,
  // if the model cannot predict yet.
  [[nodiscard]] cache::CachedModel& get_cached() const { return cache::get_cached_model(name_); }
  [[nodiscard]] Classifier& get_classifier() const { return cache::get_classifier(name_); }

  // `Lock` is one of the tokens of storage/model_lock.hpp.
  template <typename Lock>
  Lock lock() const {
    Lock token(name_);
    if (token.config() == nullptr) {
      storage::throw_unknown_model(name_);
    }
    return token;
  }

 private:
  friend Model open_model(std::string_view name, AccessLevel level);
  friend Model open_model_for_trigger(std::string_view name);
  explicit Model(std::string_view name) : name_(name) {}

  std::string_view name_;
};

// Throws unless the current user has `level` on the model. `name` must outlive the result.
inline Model open_model(std::string_view name, AccessLevel level) {
  access::check_access(name, level);
  return Model(name);
}

// A trigger fires for any role that may write its table. Access was checked when it was created.
inline Model open_model_for_trigger(std::string_view name) { return Model(name); }

}  // namespace connotation::operations
