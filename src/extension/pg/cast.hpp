// Type conversion with the semantics of an explicit CAST.
#pragma once

#include <string>

#include "extension/pg/datum.hpp"

namespace connotation::pg {

// A type OID and its type modifier.
struct TypeRef {
  Oid id;
  std::int32_t typmod = -1;

  // Whether the type is in the string category or is "char", or is a domain over such a type.
  [[nodiscard]] bool is_textual() const;
  [[nodiscard]] std::string name() const;

  // Returns the element type of an array, or the type itself, without any domains.
  [[nodiscard]] Oid get_scalar_base_type() const;
};

// A compiled cast expression, allocated in the memory context that is current at construction.
class Cast {
 public:
  // Throws if there is no cast from `source` to `target`.
  Cast(TypeRef source, TypeRef target);

  // Converts `value` and checks domain constraints, even if `value` is NULL. The result is
  // allocated in the current memory context.
  Value operator()(Value value) const {
    return expression_state_ == nullptr ? value : evaluate(value);
  }

  [[nodiscard]] bool is_immutable() const;

 private:
  [[nodiscard]] Value evaluate(Value value) const;

  ExprState* expression_state_ = nullptr;  // null if the types are binary-coercible
};

}  // namespace connotation::pg
