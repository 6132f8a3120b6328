#include "catch.hpp"
#include "sample_trace.hpp"

#include <sheaf/observers/json.hpp>
#include <sheaf/readers/json_reader.hpp>

#include <limits>

namespace trace_tests::json_text {

using sheaf::Value;
using sheaf::detail::parse_json;
using sheaf::detail::to_json;

std::string mistake_in(std::string_view json, std::size_t max_values = 1000) {
    std::string error;
    CHECK_FALSE(parse_json(json, error, max_values).has_value());
    return error;
}

TEST_CASE("every shape of value survives a trip through JSON, members in order") {
    const Value value{Value::Record{{"z", {Value::List{{}, {true}, {INT64_MIN}, {UINT64_MAX}, {0.1}}}},
                                    {"a", text("Zoë \"名\" 🌾\n")},
                                    {"none", {Value::Record{}}}}};
    const std::string json = to_json(value);
    CHECK(json == R"({"z":[null,true,-9223372036854775808,18446744073709551615,0.1],"a":"Zoë \"名\" 🌾\n","none":{}})");
    std::string error;
    CHECK(parse_json(json, error) == value);
}

TEST_CASE("numbers that JSON lacks are written as strings") {
    using Limits = std::numeric_limits<double>;
    CHECK(to_json({Value::List{{Limits::quiet_NaN()}, {Limits::infinity()}, {-Limits::infinity()}}}) ==
          R"(["NaN","Infinity","-Infinity"])");
}

TEST_CASE("bytes that are not UTF-8 are spelled out, in names too") {
    CHECK(to_json({Value::Record{{"\xff", text("a\xfez")}}}) == R"({"\\xff":"a\\xfez"})");
    CHECK(to_json(text("\xe5\x90")) == R"("\\xe5\\x90")");                    // Cut short.
    CHECK(to_json(text("\xc0\xaf")) == R"("\\xc0\\xaf")");                    // Overlong.
    CHECK(to_json(text("\xed\xa0\x80")) == R"("\\xed\\xa0\\x80")");           // A surrogate.
    CHECK(to_json(text("\xf4\x90\x80\x80")) == R"("\\xf4\\x90\\x80\\x80")");  // Past the last character.
}

TEST_CASE("characters that steer a terminal are escaped, and read back") {
    // NOLINTNEXTLINE(misc-misleading-bidirectional)
    const Value value = text("\x1b[2J\x7f\xc2\x9b\xe2\x80\xae\xe2\x80\x8f\xd8\x9c");
    CHECK(to_json(value) == R"("\u001b[2J\u007f\u009b\u202e\u200f\u061c")");
    std::string error;
    CHECK(parse_json(to_json(value), error) == value);
}

TEST_CASE("a mistake in JSON is named with its place") {
    CHECK(mistake_in("[1, x]") == "not valid JSON at column 5");
    CHECK(mistake_in("[1,\n 2,\n x]") == "not valid JSON at line 3, column 2");
    CHECK(mistake_in("[1, ") == "the JSON ends too soon");
    CHECK(mistake_in(" \n") == "it is empty");
    CHECK(mistake_in(std::string_view("1\0 2", 4)) == "it holds a zero byte");
    CHECK(mistake_in(std::string(100'000, '[')) == "it is nested more than 256 deep");
    CHECK(mistake_in("[1, 2, 3, 4]", 3) == "it holds more than 3 values");
}

}  // namespace trace_tests::json_text
