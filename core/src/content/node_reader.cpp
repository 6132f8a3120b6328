#include "content/node_reader.hpp"

#include "content/nearest_name.hpp"

#include <sheaf/core/base/log.hpp>
#include <sheaf/core/detail/table_data.hpp>

#include <algorithm>
#include <array>
#include <cassert>
#include <charconv>
#include <cmath>
#include <limits>
#include <new>
#include <utility>

namespace sheaf::detail {
namespace {

/// A table as a map's entries.
FileNode as_pairs(const FileNode& table) {
    FileNode pairs{.kind = FileNode::Kind::list, .line = table.line};
    for (const FileNode& item : table.items) {
        FileNode& pair =
            pairs.items.emplace_back(FileNode{.kind = FileNode::Kind::list, .line = item.line, .key = item.key});
        pair.items.push_back({.kind = FileNode::Kind::text, .line = item.line, .is_key = true, .text = item.key});
        pair.items.push_back(item);
    }
    return pairs;
}

}  // namespace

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
    // The standard defines the output of `to_chars` exactly, so every platform gets the same checksum.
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

const TableRow* NodeReader::row(const std::type_info& type) {
    const FileNode* node = take(FileNode::Kind::text, "a row's name in quotes");
    const TableRow* found = nullptr;
    if (node != nullptr && !node->text.empty()) {
        const Result<const TableRow*> named = find_row(names_.engine(), type, node->text);
        if (named)
            found = *named;
        else
            fail(named.error());
    }
    canonical_ += canonical_text(path_of(found));
    return found;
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

void NodeReader::finish(std::string_view member) const {
    if (failure_) refuse(line_, "{}{}", member, *failure_);
}

void NodeReader::fail(std::string_view reason) {
    if (!failure_) failure_ = fmt::format("{}: {}", place(), reason);
}

std::string NodeReader::place() const {
    std::string steps;
    for (const Frame& frame : frames_) steps += frame.step;
    return steps;
}

void NodeReader::fail_expecting(std::string_view expected, const FileNode& found) {
    if (failure_) return;
    line_ = found.line;
    fail(fmt::format("expected {}, found {}", expected, found.description()));
}

void NodeReader::separate() {
    if (canonical_.size() > frames_.back().bracket_at + 1) canonical_ += ", ";
}

const FileNode* NodeReader::take() {
    if (failure_) return nullptr;
    const FileNode* node = std::exchange(pending_, nullptr);
    if (node == nullptr && !frames_.empty() && frames_.back().node != nullptr) {
        Frame& frame = frames_.back();
        const std::size_t index = frame.taken++;
        if (!std::exchange(frame.is_labelled, false)) separate();
        if (frame.node->kind == FileNode::Kind::list && index < frame.node->items.size()) {
            node = &frame.node->items[index];
            frame.step = frame.is_map ? "." + node->key : fmt::format("[{}]", index);
            // A map's pairs are not written as lists in the file, so an error names the key alone.
            if (index == 1 && frames_.size() > 1 && frames_[frames_.size() - 2].is_map) frame.step.clear();
        } else if (frame.node->kind < FileNode::Kind::list && frame.group == Group::record && index == 0) {
            // A struct of one unnamed member is written as that member.
            node = frame.node;
        }
    }
    if (node != nullptr) line_ = node->line;
    return node;
}

bool NodeReader::presence() {
    const FileNode* node = take();
    if (node == nullptr) return false;
    if (node->kind == FileNode::Kind::table && node->items.empty()) {
        canonical_ += "{}";
        return false;
    }
    pending_ = node;
    return true;
}

void NodeReader::open(Group group) {
    const FileNode* node = take();
    frames_.push_back(
        {.node = node, .group = group, .bracket_at = canonical_.size(), .is_list = group == Group::tuple});
    canonical_ += '{';
}

std::size_t NodeReader::size() {
    if (failure_ || frames_.empty() || frames_.back().node == nullptr) return 0;
    Frame& frame = frames_.back();
    frame.is_list = true;
    if (frame.node->kind == FileNode::Kind::table) {
        const auto [pairs, is_new] = pairs_.try_emplace(frame.node);
        if (is_new) pairs->second = as_pairs(*frame.node);
        frame.node = &pairs->second;
        frame.is_map = true;
    }
    if (frame.node->kind != FileNode::Kind::list) fail_expecting("a list", *frame.node);
    // A struct may have members ahead of its list.
    return frame.node->items.size() - std::min(frame.taken, frame.node->items.size());
}

bool NodeReader::name(std::string_view member) {
    if (failure_ || frames_.empty() || frames_.back().node == nullptr) return true;
    Frame& frame = frames_.back();
    const bool is_table = frame.node->kind == FileNode::Kind::table;
    pending_ = frame.node->find(member);
    if (is_table) frame.members.emplace_back(member);
    if (pending_ == nullptr && is_table) return false;
    if (pending_ == nullptr && frame.node->kind != FileNode::Kind::list) fail_expecting("a table", *frame.node);

    separate();
    canonical_ += fmt::format("{} = ", member);
    frame.step = fmt::format(".{}", member);
    frame.is_labelled = pending_ == nullptr;
    return true;
}

bool NodeReader::is_in_table() const {
    return !frames_.empty() && frames_.back().node != nullptr && frames_.back().node->kind == FileNode::Kind::table;
}

bool NodeReader::has_key(std::string_view key) const {
    return is_in_table() && frames_.back().node->find(key) != nullptr;
}

std::size_t NodeReader::choose(const std::type_info& type, std::size_t count, FunctionRef<void(std::size_t)> attempt,
                               std::string_view expected) {
    if (choices_.size() < given_choices_.size())
        return choices_.emplace_back(std::min(given_choices_[choices_.size()], count - 1));
    const FileNode* node = take();
    if (node == nullptr) {
        // The value is missing, which `close` reports. Undo the `take`, since the caller will read this position again.
        if (!failure_ && !frames_.empty() && frames_.back().taken > 0) --frames_.back().taken;
        return 0;
    }

    // Insert a failure first. An attempt that recurses to the same node and type then fails instead of looping.
    const auto [entry, is_new] = best_attempts_.try_emplace(
        {node, type}, Attempt{.failure = place() + ": it cannot be " + node->description(), .line = node->line});
    if (is_new) entry->second = best_spelling(*node, count, attempt);
    const Attempt& best = entry->second;
    if (!best.failure) {
        pending_ = node;
        return choices_.emplace_back(best.spelling);
    }
    if (best.accepted == 0 && !expected.empty()) fail_expecting(expected, *node);
    if (!failure_) {
        failure_ = best.failure;
        line_ = best.line;
    }
    accepted_ += best.accepted;
    return 0;
}

NodeReader::Attempt NodeReader::best_spelling(const FileNode& node, std::size_t count,
                                              FunctionRef<void(std::size_t)> attempt) {
    Attempt best = try_spelling(node, 0, attempt);
    if (!best.failure) return best;
    for (std::size_t spelling = 1; spelling < count && (best.failure || best.converted > 0); ++spelling) {
        Attempt next = try_spelling(node, spelling, attempt);
        const bool is_better = next.failure ? best.failure && next.accepted >= best.accepted
                                            : best.failure || next.converted < best.converted;
        if (is_better) best = std::move(next);
    }
    return best;
}

NodeReader::Attempt NodeReader::try_spelling(const FileNode& node, std::size_t spelling,
                                             FunctionRef<void(std::size_t)> attempt) {
    const std::size_t depth = frames_.size();
    const std::size_t canonical_size = canonical_.size();
    const std::size_t choice_count = choices_.size();
    const std::size_t warning_count = names_.warnings.size();
    const std::size_t accepted = std::exchange(accepted_, 0);
    const std::size_t converted = std::exchange(converted_, 0);
    pending_ = &node;
    try {
        attempt(spelling);
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        fail(error.what());
    }
    frames_.resize(depth);
    canonical_.resize(canonical_size);
    choices_.resize(choice_count);
    names_.warnings.resize(warning_count);
    pending_ = nullptr;
    return {spelling, std::exchange(failure_, std::nullopt), std::exchange(line_, node.line),
            std::exchange(accepted_, accepted), std::exchange(converted_, converted)};
}

void NodeReader::close() {
    assert(!frames_.empty());
    const Frame frame = std::move(frames_.back());
    frames_.pop_back();
    if (frame.is_list) canonical_[frame.bracket_at] = '[';
    canonical_ += frame.is_list ? ']' : '}';
    if (!failure_ && frame.node != nullptr) check_all_read(frame);
}

void NodeReader::check_all_read(const Frame& frame) {
    const FileNode& node = *frame.node;
    if (node.kind == FileNode::Kind::table && frame.taken == 0) {
        for (const FileNode& item : node.items) {
            if (std::ranges::find(frame.members, item.key) != frame.members.end()) continue;
            line_ = item.line;
            return fail(fmt::format("it has no member {}{}", excerpt(item.key), suggestion(item.key, frame.members)));
        }
        return;
    }
    const bool stands_alone = node.kind < FileNode::Kind::list && frame.group == Group::record && frame.taken == 1;
    if (stands_alone || (node.kind == FileNode::Kind::list && frame.taken == node.items.size())) return;
    fail_expecting(fmt::format("a list of {}", frame.taken), node);
}

}  // namespace sheaf::detail
