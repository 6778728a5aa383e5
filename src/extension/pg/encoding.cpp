#include "extension/pg/encoding.hpp"

#include <algorithm>

#include "extension/pg/postgres.hpp"

namespace connotation::pg {

std::string_view to_utf8(std::string_view text) {
  if (GetDatabaseEncoding() == PG_UTF8) {
    return text;
  }
  const char* converted = pg_server_to_any(text.data(), static_cast<int>(text.size()), PG_UTF8);
  return converted == text.data() ? text : std::string_view(converted);
}

char* from_utf8_escaped(std::string_view utf8) {
  const int encoding = GetDatabaseEncoding();
  if (encoding == PG_UTF8 || encoding == PG_SQL_ASCII ||
      std::all_of(utf8.begin(), utf8.end(), [](char byte) { return !IS_HIGHBIT_SET(byte); })) {
    return pnstrdup(utf8.empty() ? "" : utf8.data(), utf8.size());
  }
  const Oid conversion_function = FindDefaultConversionProc(PG_UTF8, encoding);
  StringInfoData output;
  initStringInfo(&output);
  while (!utf8.empty()) {
    auto* source = reinterpret_cast<unsigned char*>(const_cast<char*>(utf8.data()));
    const int source_bytes = static_cast<int>(utf8.size());
    enlargeStringInfo(&output, source_bytes * MAX_CONVERSION_GROWTH);
    const int converted_bytes =
        pg_do_encoding_conversion_buf(conversion_function, PG_UTF8, encoding, source, source_bytes,
                                      reinterpret_cast<unsigned char*>(output.data + output.len),
                                      output.maxlen - output.len, true);
    output.len += static_cast<int>(strlen(output.data + output.len));
    utf8.remove_prefix(converted_bytes);
    if (!utf8.empty()) {
      // The conversion stopped at an untranslatable or truncated character.
      const int character_bytes = pg_utf_mblen(source + converted_bytes);
      if (character_bytes > source_bytes - converted_bytes) {
        break;
      }
      appendStringInfo(&output, "\\x{%x}", utf8_to_unicode(source + converted_bytes));
      utf8.remove_prefix(character_bytes);
    }
  }
  return output.data;
}

}  // namespace connotation::pg
