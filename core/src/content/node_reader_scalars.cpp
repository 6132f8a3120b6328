// How a `NodeReader` reads numbers, text and names.

#include "content/node_reader.hpp"

#include <sheaf/core/base/log.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

namespace sheaf::detail {

const FileNode* NodeReader::take(FileNode::Kind kind, std::string_view expected) {
    const FileNode* node = take();
    if (node == nullptr) return nullptr;
    if (node->kind != kind) {
        fail_expecting(expected, *node);
        return nullptr;
    }
    ++accepted_;
    return node;
}

bool NodeReader::boolean() {
    const FileNode* node = take(FileNode::Kind::boolean, "true or false");
    const bool value = node != nullptr && node->integer != 0;
    canonical_ += value ? "true" : "false";
    return value;
}

std::optional<std::int64_t> NodeReader::whole_number() {
    const FileNode* node = take();
    if (node == nullptr) return std::nullopt;
    if (node->kind == FileNode::Kind::integer) return node->integer;
    // Up to 2^53 a double holds exactly what was typed.
    if (node->kind == FileNode::Kind::real && std::abs(node->real) < 0x1p53 && node->real == std::trunc(node->real)) {
        ++converted_;
        return static_cast<std::int64_t>(node->real);
    }
    if (node->is_key) {
        std::int64_t value = 0;
        std::from_chars(node->text.data(), node->text.data() + node->text.size(), value);
        if (std::to_string(value) == node->text) return value;
    }
    fail_expecting("a whole number", *node);
    return std::nullopt;
}

template <class Integer>
Integer NodeReader::integer_within(Integer min, Integer max) {
    const std::optional<std::int64_t> value = whole_number();
    if (!value) return 0;
    ++accepted_;
    if (format_.range) {
        min = static_cast<Integer>(format_.range->min.integer);
        max = static_cast<Integer>(format_.range->max.integer);
    }
    if (std::cmp_less(*value, min) || std::cmp_greater(*value, max)) {
        fail(fmt::format("{} is outside its range, {} to {}", *value, min, max));
        return 0;
    }
    canonical_ += std::to_string(*value);
    return static_cast<Integer>(*value);
}

std::int64_t NodeReader::integer(unsigned bits) {
    const std::int64_t max = std::numeric_limits<std::int64_t>::max() >> (64 - bits);
    return integer_within(-max - 1, max);
}

std::uint64_t NodeReader::natural(unsigned bits) {
    return integer_within(std::uint64_t{0}, std::numeric_limits<std::uint64_t>::max() >> (64 - bits));
}

template <class Real>
Real NodeReader::real_number() {
    const FileNode* node = take();
    if (node == nullptr) return 0;
    const double typed = node->kind == FileNode::Kind::integer ? static_cast<double>(node->integer) : node->real;
    if ((node->kind != FileNode::Kind::integer && node->kind != FileNode::Kind::real) || std::isnan(typed)) {
        fail_expecting("a number", *node);
        return 0;
    }
    ++accepted_;
    if (node->kind == FileNode::Kind::integer) ++converted_;
    const bool is_quantised = format_.kind == NumberKind::angle || format_.precision.has_value();
    const bool fits = std::isinf(typed) ? !is_quantised : std::abs(typed) <= std::numeric_limits<Real>::max();
    if (!fits) {
        fail(fmt::format("{} is too large", typed));
        return 0;
    }
    // Adding zero makes -0.0 and 0 one value.
    const Real value = static_cast<Real>(typed) + Real{0};
    if (format_.range && (value < format_.range->min.real || value > format_.range->max.real)) {
        fail(fmt::format("{} is outside its range, {} to {}", typed, static_cast<Real>(format_.range->min.real),
                         static_cast<Real>(format_.range->max.real)));
        return 0;
    }
    // The standard fixes this spelling, so it is fit for a checksum.
    std::array<char, 32> digits{};
    canonical_.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
    return value;
}

float NodeReader::real32() {
    return real_number<float>();
}

double NodeReader::real64() {
    return real_number<double>();
}

std::string NodeReader::text() {
    const FileNode* node = take(FileNode::Kind::text, "text in quotes");
    if (node == nullptr) return {};
    canonical_ += canonical_text(node->text);
    return node->text;
}

AnchorPtr NodeReader::reference() {
    const ClassKey wanted = std::exchange(target_class_, Object::class_key);
    const FileNode* node = take(FileNode::Kind::text, "a name in quotes");
    if (node == nullptr) return {};
    canonical_ += canonical_text(node->text);
    try {
        return AnchorPtr::of(names_.target(*node, wanted));
    } catch (const FileError& error) {
        fail(error.what());
        return {};
    }
}

std::string NodeReader::class_name(const ClassKey& base, bool is_soft) {
    const FileNode* node = take(FileNode::Kind::text, "a class's name in quotes");
    std::string found;
    try {
        if (node != nullptr && !node->text.empty()) {
            found = is_soft ? names_.soft_class(*node, base) : names_.concrete_class(*node, base).class_name();
        }
    } catch (const FileError& error) {
        fail(error.what());
    }
    canonical_ += canonical_text(found);
    return found;
}

std::string canonical_text(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (c == '"' || c == '\\') escaped += '\\';
        escaped += c;
    }
    return '"' + printable(escaped) + '"';
}

}  // namespace sheaf::detail
