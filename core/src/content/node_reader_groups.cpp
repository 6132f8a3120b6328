// How a `NodeReader` walks lists, tuples, structs, maps and optionals.

#include "content/nearest_name.hpp"
#include "content/node_reader.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::detail {
namespace {

/// A table as a map's entries.
std::unique_ptr<FileNode> as_pairs(const FileNode& table) {
    auto pairs = std::make_unique<FileNode>(FileNode{.kind = FileNode::Kind::list, .line = table.line});
    for (const FileNode& item : table.items) {
        FileNode& pair =
            pairs->items.emplace_back(FileNode{.kind = FileNode::Kind::list, .line = item.line, .key = item.key});
        pair.items.push_back({.kind = FileNode::Kind::text, .line = item.line, .is_key = true, .text = item.key});
        pair.items.push_back(item);
    }
    return pairs;
}

}  // namespace

void NodeReader::finish(std::string_view member) const {
    if (failure_) refuse(line_, "{}{}", member, *failure_);
}

void NodeReader::fail(std::string_view reason) {
    if (failure_) return;
    std::string place;
    for (const Frame& frame : frames_) place += frame.step;
    failure_ = fmt::format("{}: {}", place, reason);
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
            frame.step = frame.entries ? "." + node->key : fmt::format("[{}]", index);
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
        frame.entries = as_pairs(*frame.node);
        frame.node = frame.entries.get();
    }
    if (frame.node->kind != FileNode::Kind::list) fail_expecting("a list", *frame.node);
    return frame.node->items.size();
}

bool NodeReader::name(std::string_view member) {
    if (failure_ || frames_.empty() || frames_.back().node == nullptr) return true;
    Frame& frame = frames_.back();
    const bool is_table = frame.node->kind == FileNode::Kind::table;
    pending_ = frame.node->find(member);
    if (is_table) frame.members.emplace_back(member);
    if (pending_ == nullptr && member == "cereal_class_version") {
        // cereal would use an unset variable for a version that is left out.
        static const FileNode first_version{.kind = FileNode::Kind::integer};
        pending_ = &first_version;
    }
    if (pending_ == nullptr && is_table) return false;
    if (pending_ == nullptr && frame.node->kind != FileNode::Kind::list) fail_expecting("a table", *frame.node);

    separate();
    canonical_ += fmt::format("{} = ", member);
    frame.step = fmt::format(".{}", member);
    frame.is_labelled = pending_ == nullptr;
    return true;
}

void NodeReader::close() {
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
