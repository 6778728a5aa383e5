#include "extension/pg/error_boundary.hpp"

#include <new>

#include "core/common/interrupt.hpp"
#include "extension/pg/encoding.hpp"

namespace connotation::pg {
namespace {

int get_sqlstate(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return ERRCODE_INVALID_PARAMETER_VALUE;
    case ErrorCode::null_argument:
      return ERRCODE_NULL_VALUE_NOT_ALLOWED;
    case ErrorCode::wrong_type:
      return ERRCODE_DATATYPE_MISMATCH;
    case ErrorCode::wrong_object:
      return ERRCODE_WRONG_OBJECT_TYPE;
    case ErrorCode::limit_exceeded:
      return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
    case ErrorCode::unknown_object:
      return ERRCODE_UNDEFINED_OBJECT;
    case ErrorCode::unknown_column:
      return ERRCODE_UNDEFINED_COLUMN;
    case ErrorCode::duplicate_object:
      return ERRCODE_DUPLICATE_OBJECT;
    case ErrorCode::in_use:
      return ERRCODE_OBJECT_IN_USE;
    case ErrorCode::insufficient_privilege:
      return ERRCODE_INSUFFICIENT_PRIVILEGE;
    case ErrorCode::wrong_state:
      return ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE;
    case ErrorCode::unsupported:
      return ERRCODE_FEATURE_NOT_SUPPORTED;
    case ErrorCode::concurrent_change:
      return ERRCODE_T_R_SERIALIZATION_FAILURE;
    case ErrorCode::invalid_import:
      return ERRCODE_INVALID_BINARY_REPRESENTATION;
    case ErrorCode::corrupt_data:
      return ERRCODE_DATA_CORRUPTED;
    case ErrorCode::internal:
      break;
  }
  return ERRCODE_INTERNAL_ERROR;
}

// Equivalent to ereport() with UTF-8 strings. Omits an empty `hint` or `detail`. May raise.
void emit_report(int level, int sqlstate, const char* message, const char* hint, const char* detail,
                 SourceLocation location) {
  const char* const server_message = from_utf8_escaped(message);
  const char* const server_hint = from_utf8_escaped(hint);
  const char* const server_detail = from_utf8_escaped(detail);
  // The expansion of ereport(), which would report this line as the location.
  if (errstart(level, TEXTDOMAIN)) {
    errcode(sqlstate);
    errmsg_internal("%s", server_message);
    if (*detail != '\0') {
      errdetail_internal("%s", server_detail);
    }
    if (*hint != '\0') {
      errhint("%s", server_hint);
    }
    errfinish(location.file, location.line, location.function);
  }
}

// Calls body(argument). Returns a copy of the error that it raised, or null.
ErrorData* run_and_catch_error(void (*body)(void*), void* argument) noexcept {
  MemoryContext const context = CurrentMemoryContext;
  ErrorData* volatile error = nullptr;
  PG_TRY();
  { body(argument); }
  PG_CATCH();
  {
    // Destructors may delete the current context before the error is raised again.
    MemoryContextSwitchTo(CurTransactionContext != nullptr ? CurTransactionContext : context);
    error = CopyErrorData();
    FlushErrorState();
    MemoryContextSwitchTo(context);
  }
  PG_END_TRY();
  return error;
}

// Builds ErrorData by raising and catching the error, so that it includes the current CONTEXT.
ErrorData* make_error_data(int sqlstate, const char* message, const char* hint = "",
                           const char* detail = "", SourceLocation location = {}) noexcept {
  auto body = [&] { emit_report(ERROR, sqlstate, message, hint, detail, location); };
  return run_and_catch_error([](void* closure) { (*static_cast<decltype(body)*>(closure))(); },
                             &body);
}

}  // namespace

namespace detail {

void run_guarded(void (*body)(void*), void* argument) {
  if (ErrorData* error = run_and_catch_error(body, argument)) {
    throw PostgresError{error};
  }
}

ErrorData* translate_current_exception() noexcept {
  try {
    throw;
  } catch (const PostgresError& postgres_error) {
    return postgres_error.error;
  } catch (const Error& error) {
    return make_error_data(get_sqlstate(error.code), error.what(), error.hint.c_str(),
                           error.detail.c_str(), error.location);
  } catch (const std::bad_alloc&) {
    return make_error_data(ERRCODE_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return make_error_data(ERRCODE_INTERNAL_ERROR, error.what());
  } catch (...) {
    return make_error_data(ERRCODE_INTERNAL_ERROR, "unknown exception");
  }
}

void rethrow_error(ErrorData* error) { ReThrowError(error); }

}  // namespace detail

ErrorContext::ErrorContext(const std::string& message)
    : callback_{error_context_stack, [](void* text) { errcontext("%s", static_cast<char*>(text)); },
                call([&] { return from_utf8_escaped(message); })} {
  error_context_stack = &callback_;
}

void report_message(int level, int sqlstate, const std::string& message, const std::string& hint,
                    SourceLocation location) {
  CONNOTATION_ASSERT(level < ERROR);
  call([&] { emit_report(level, sqlstate, message.c_str(), hint.c_str(), "", location); });
}

void report_as_warning(const Error& error) {
  call([&] {
    emit_report(WARNING, ERRCODE_WARNING, error.what(), error.hint.c_str(), error.detail.c_str(),
                error.location);
  });
}

void install_interrupt_check() {
  check_interrupt = [] {
    if (INTERRUPTS_PENDING_CONDITION()) {
      call([] { ProcessInterrupts(); });
    }
  };
}

}  // namespace connotation::pg
