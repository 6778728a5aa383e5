#include "core/format/codec.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "core/common/error.hpp"
#include "unit/support/model_helpers.hpp"

namespace connotation::testing_model {
namespace {

using namespace std::string_literals;

TEST(Codec, EncodingIsPlatformIndependent) {
  std::string out;
  write_fixed<std::uint16_t>(out, 0x0102);
  write_varint(out, 300);
  write_signed_varint(out, -2);
  write_string(out, "ab");
  write_double(out, 1.0);
  EXPECT_EQ(out, "\2\1\xac\2\3\2ab\0\0\0\0\0\0\xf0\x3f"s);
}

TEST(Codec, ReaderRejectsMalformedInput) {
  EXPECT_EQ(get_error_code([] { ByteReader("abc").read_fixed<std::uint32_t>(); }),
            ErrorCode::corrupt_data);
  EXPECT_EQ(get_error_code([] { ByteReader("\x80").read_varint(); }), ErrorCode::corrupt_data);
  EXPECT_EQ(get_error_code([] { ByteReader(std::string(11, '\x80')).read_varint(); }),
            ErrorCode::corrupt_data);
  EXPECT_EQ(get_error_code([] { ByteReader("\3ab").read_string(); }), ErrorCode::corrupt_data);
  EXPECT_EQ(get_error_code([] { ByteReader("\3").read_count(2); }), ErrorCode::corrupt_data);
  EXPECT_EQ(get_error_code([] { ByteReader("\1\xff").read_utf8(); }), ErrorCode::corrupt_data);
  EXPECT_EQ(get_error_code([] { ByteReader("\1\0"s).read_utf8(); }), ErrorCode::corrupt_data);
  EXPECT_EQ(get_error_code([] { ByteReader(std::string(8, '\xff')).read_finite_double(); }),
            ErrorCode::corrupt_data);
  EXPECT_EQ(get_error_code([] { verify_checksum("short"); }), ErrorCode::corrupt_data);
}

}  // namespace
}  // namespace connotation::testing_model
