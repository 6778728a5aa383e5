#include "extension/triggers/creation_check.hpp"

#include "extension/access/check.hpp"
#include "extension/triggers/validate.hpp"

namespace connotation::triggers {
namespace {

// pg_restore --use-set-session-authorization creates each trigger as its table's owner, before it
// restores any grant. Such a session can become the superuser again at will, so it gains nothing.
bool is_superuser_restore() {
  return !check_function_bodies && GetUserId() == GetSessionUserId() &&
         pg::call([] { return superuser_arg(GetAuthenticatedUserId()); });
}

void check_model_access(const InstalledTrigger& trigger) {
  const TriggerArguments& arguments = trigger.arguments;
  // A trigger that connotation_auto_train did not validate can untrain texts that others trained.
  const access::AccessLevel level = trigger.type == TriggerType::label
                                        ? access::AccessLevel::classify
                                        : access::AccessLevel::manage;
  if (arguments.model_column.empty()) {
    access::check_access(arguments.model, level);
    return;
  }
  // Naming an installer lends the trigger that role's access, now and in the future.
  if (const Oid installer = arguments.find_installer();
      trigger.type == TriggerType::train || !OidIsValid(installer) ||
      !access::inherits_grant(GetUserId(), installer)) {
    access::check_access(std::nullopt, level);
  }
}

}  // namespace

void check_created_trigger(const InstalledTrigger& trigger) {
  const TriggerTable table(trigger.relation, AccessShareLock);
  if (!is_superuser_restore()) {
    check_model_access(trigger);
    if (!trigger.arguments.body_expression.empty()) {
      check_expression_privilege(table.id());
    }
    // connotation_refresh reads the existing rows on the trigger's behalf.
    if (trigger.type == TriggerType::train && !is_table_owner(table.id())) {
      check_read_privilege(table, trigger.arguments);
    }
  }
  check_no_feedback_loop(table, trigger.type, trigger.arguments);
}

}  // namespace connotation::triggers
