#include "extension/pg/cast.hpp"

namespace connotation::pg {
namespace {

// Whether `expression` only relabels its input, without calling a function.
bool is_binary_coercion(Node* expression) {
  return IsA(expression, RelabelType) && IsA(castNode(RelabelType, expression)->arg, CaseTestExpr);
}

}  // namespace

bool TypeRef::is_textual() const {
  return id == TEXTOID ||
         call([&] { return TypeCategory(id) == TYPCATEGORY_STRING || getBaseType(id) == CHAROID; });
}

std::string TypeRef::name() const {
  return from_server_encoding(call([&] { return format_type_with_typemod(id, typmod); }));
}

Oid TypeRef::get_scalar_base_type() const {
  return call([&] {
    Oid type = id;
    for (Oid element = id; OidIsValid(element); element = get_base_element_type(type)) {
      type = element;
    }
    return getBaseType(type);
  });
}

Cast::Cast(TypeRef source, TypeRef target) {
  if (source.id == target.id && target.typmod == -1) {
    return;
  }
  const bool cast_exists = call([&] {
    CaseTestExpr* const input = makeNode(CaseTestExpr);
    input->typeId = source.id;
    input->typeMod = source.typmod;
    input->collation = get_typcollation(source.id);
    Node* const expression =
        coerce_to_target_type(nullptr, reinterpret_cast<Node*>(input), source.id, target.id,
                              target.typmod, COERCION_EXPLICIT, COERCE_EXPLICIT_CAST, -1);
    if (expression != nullptr && !is_binary_coercion(expression)) {
      assign_expr_collations(nullptr, expression);
      expression_state_ =
          ExecInitExpr(expression_planner(reinterpret_cast<Expr*>(expression)), nullptr);
    }
    return expression != nullptr;
  });
  if (!cast_exists) {
    throw Error(ErrorCode::wrong_type,
                "cannot cast type " + source.name() + " to " + target.name());
  }
}

bool Cast::is_immutable() const {
  return expression_state_ == nullptr || !call([&] {
           return contain_mutable_functions(reinterpret_cast<Node*>(expression_state_->expr));
         });
}

Value Cast::evaluate(Value value) const {
  ExprContext context{};
  context.type = T_ExprContext;
  context.ecxt_per_query_memory = context.ecxt_per_tuple_memory = CurrentMemoryContext;
  context.caseValue_datum = value.value;
  context.caseValue_isNull = value.isnull;
  value.value = call([&] { return ExecEvalExpr(expression_state_, &context, &value.isnull); });
  return value;
}

}  // namespace connotation::pg
