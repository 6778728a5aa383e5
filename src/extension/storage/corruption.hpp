// Adds the names of the model and the segment to errors about stored data, which the core lacks.
#pragma once

#include <string_view>

#include "core/common/error.hpp"
#include "extension/storage/segment_id.hpp"

namespace connotation::storage {

// Whether `error` reports that a stored model is corrupt or in a later format.
inline bool is_unreadable_model(const Error& error) {
  return error.code == ErrorCode::corrupt_data || error.code == ErrorCode::unsupported;
}

// These return `error` unchanged unless is_unreadable_model(error).
Error name_corrupt_object(const Error& error, std::string_view model_name);
Error name_corrupt_object(const Error& error, const SegmentRef& segment);

// Returns read(), and passes an Error that it throws through name_corrupt_object.
template <typename Object, typename Read>
auto read_stored(const Object& object, Read&& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw name_corrupt_object(error, object);
  }
}

}  // namespace connotation::storage
